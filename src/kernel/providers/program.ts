// A provider in a process of its own, behind the interface that a built-in has.
import type { z } from 'zod';
import type { ConfigSchema } from '../../config/agent/model.ts';
import type { Command } from '../../process/start.ts';
import type { CallContext, Configure, Description, Handlers, Offer, Running, ToolTraits } from '../protocol.ts';
import { Connection, type TraitsOf } from './connection.ts';
import type { Relisting } from './loaded.ts';
import { DESCRIPTION, OFFER, RESULTS, TOOL_TRAITS } from './shapes.ts';
import { TRAITS_KEY } from './wire.ts';

/** What a tool is taken for when nobody has said. MCP's annotations are only the server's own claim. */
export const UNCLASSIFIED: ToolTraits = { kind: 'resource', risk: 'high' };

export interface Opened {
  readonly description: Description;
  readonly configure: Configure;
  /** Ends what opening it started, whether or not it was configured. */
  close?(): Promise<void>;
}

/** A provider's current process. One that has gone is replaced, and set up in the same way, when it is next needed. */
export class Program {
  readonly #open: () => Promise<Connection>;
  #current: Promise<Connection> | undefined;
  #closed = false;
  setUp: (connection: Connection) => Promise<unknown> = async () => {};

  constructor(command: () => Promise<Command>, onStderr: (line: string) => void) {
    this.#open = async () => Connection.open(await command(), onStderr);
  }

  connection(): Promise<Connection> {
    const last = this.#current?.catch(() => undefined);
    this.#current = (async () => {
      const connection = await last;
      return connection && (connection.alive || this.#closed) ? connection : this.#start();
    })();
    return this.#current;
  }

  /** The part of a provider that serves its tools. A process that has gone is not replaced just to list them. */
  async toolset(traitsOf: TraitsOf): Promise<Running & Relisting> {
    return {
      tools: await (await this.connection()).listTools(traitsOf),
      invoke: async (params, call) => (await this.connection()).invoke(params, call),
      relist: async (signal) => {
        const connection = await this.#current?.catch(() => undefined);
        return connection?.alive && !connection.isListed ? connection.listTools(traitsOf, signal) : undefined;
      },
    };
  }

  readonly close = async (): Promise<void> => {
    this.#closed = true;
    await (await this.#current?.catch(() => undefined))?.close();
  };

  async #start(): Promise<Connection> {
    if (this.#closed) throw new Error('The provider has been closed.');
    const connection = await this.#open();
    try {
      await this.setUp(connection);
      return connection;
    } catch (failure) {
      await connection.close();
      throw failure;
    }
  }
}

/** Starts the program and asks what it is. One that knows only MCP is a tool provider with no config. */
export async function openProgram(program: Program): Promise<Opened> {
  try {
    const connection = await program.connection();
    if (!connection.knowsReins) {
      const configure = () => program.toolset(() => UNCLASSIFIED);
      return { description: { category: 'tool' }, configure, close: program.close };
    }
    const { category, config_schema, hook_points } = await connection.request('describe', {}, DESCRIPTION);
    const description = { category, hook_points, config_schema: config_schema as ConfigSchema | undefined };
    return { description, configure: configurerOf(program), close: program.close };
  } catch (failure) {
    await program.close();
    throw failure;
  }
}

function configurerOf(program: Program): Configure {
  return async ({ config, directory, project_root, kernel }): Promise<Running> => {
    const configure = (connection: Connection): Promise<Offer> => {
      connection.serve(kernel);
      return connection.request('configure', { config, directory, project_root }, OFFER);
    };
    const connection = await program.connection();
    const offer = await configure(connection);
    program.setUp = configure;
    const handlers = Object.entries<z.ZodType>(RESULTS).map(([name, shape]) => [
      name,
      async (params: object, call: CallContext) => (await program.connection()).request(name, params, shape, call),
    ]);
    return { ...(Object.fromEntries(handlers) as Handlers), ...offer, ...(await program.toolset(declaredTraits)) };
  };
}

function declaredTraits(name: string, meta: Record<string, unknown>): ToolTraits {
  const { success, data } = TOOL_TRAITS.safeParse(meta[TRAITS_KEY] ?? UNCLASSIFIED);
  if (success) return data;
  throw new Error(`The traits of its tool ${name} are not valid. The risk is read_only for any kind but resource.`);
}
