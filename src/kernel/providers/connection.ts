import { type CallToolResult, Client } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { formatPath } from '../../diagnostics/render.ts';
import type { JsonObject } from '../../engine/json.ts';
import { installedVersion } from '../../process/installation.ts';
import type { Command } from '../../process/start.ts';
import type { CallContext, Invocation, KernelServices, ToolOutput, ToolSpec, ToolTraits } from '../protocol.ts';
import { CALLBACKS } from './shapes.ts';
import { ProgramTransport } from './transport.ts';
import { CALL_KEY, CAPABILITY, extraMethod, NO_TIMEOUT, RETRYABLE_KEY } from './wire.ts';

const START_MS = 60_000;
const ANYTHING = z.looseObject({});

export type TraitsOf = (name: string, meta: Record<string, unknown>) => ToolTraits;

/** One process of a provider, and MCP on its stdio. */
export class Connection {
  readonly #client = new Client({ name: 'reins', version: installedVersion() });
  readonly #transport: ProgramTransport;
  /** Whether its tools have been asked for since it started, or last said that they had changed. */
  isListed = false;

  static async open(command: Command, onStderr: (line: string) => void): Promise<Connection> {
    const connection = new Connection(new ProgramTransport(command, onStderr));
    try {
      await connection.#explained(connection.#client.connect(connection.#transport, { timeout: START_MS }));
      return connection;
    } catch (failure) {
      await connection.close();
      throw failure;
    }
  }

  private constructor(transport: ProgramTransport) {
    this.#transport = transport;
    this.#client.setNotificationHandler('notifications/tools/list_changed', () => {
      this.isListed = false;
    });
  }

  /** Whether it has the methods that Reins adds. */
  get knowsReins(): boolean {
    return this.#client.getServerCapabilities()?.experimental?.[CAPABILITY] !== undefined;
  }

  get alive(): boolean {
    return this.#transport.ending === undefined;
  }

  /** Lets the program call the kernel. */
  serve(kernel: KernelServices): void {
    for (const [name, params] of Object.entries<z.ZodType>(CALLBACKS)) {
      const service = kernel[name as keyof KernelServices] as (params: unknown) => Promise<Record<string, unknown>>;
      this.#client.setRequestHandler(extraMethod(name), { params }, (given) => service(given));
    }
  }

  /** One of the methods that Reins adds. Without a `call` it is part of the start, and has that time limit. */
  async request<Reply>(name: string, params: object, shape: z.ZodType<Reply>, call?: CallContext): Promise<Reply> {
    const options = call && {
      signal: call.signal,
      timeout: NO_TIMEOUT,
      onprogress: ({ message }: { message?: string }) => call.progress(message ?? ''),
    };
    const request = { method: extraMethod(name), params: { ...params } };
    const reply = await this.#explained(this.#client.request(request, ANYTHING, options ?? { timeout: START_MS }));
    const { success, data, error } = shape.safeParse(reply);
    if (success) return data;
    const path = formatPath((error.issues[0]?.path ?? []).filter((part) => typeof part !== 'symbol'));
    throw new Error(`The provider's reply to ${name} has the wrong shape${path && `, at ${path}`}.`);
  }

  /** From every page. A tool that can only run as an MCP task is left out, since the kernel starts none. */
  async listTools(traitsOf: TraitsOf, signal?: AbortSignal): Promise<ToolSpec[]> {
    this.isListed = true;
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const options = { timeout: START_MS, cacheMode: 'refresh', signal } as const;
    const { tools } = await this.#explained(this.#client.listTools(undefined, options)).finally(() => {
      if (signal?.aborted) this.isListed = false;
    });
    const callable = tools.filter(({ execution }) => execution?.taskSupport !== 'required');
    return callable.map(({ name, description = '', inputSchema, _meta = {} }) => ({
      ...traitsOf(name, _meta),
      name,
      description,
      input_schema: inputSchema as JsonObject,
    }));
  }

  async invoke({ tool, input, ...rest }: Invocation, { signal }: CallContext): Promise<ToolOutput> {
    const params = { name: tool, arguments: input, _meta: { [CALL_KEY]: rest } };
    const result = await this.#explained(this.#client.callTool(params, { signal, timeout: NO_TIMEOUT }));
    return { text: textOfResult(result), is_error: result.isError, retryable: result._meta?.[RETRYABLE_KEY] === true };
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  /** The SDK says only that the connection closed. */
  async #explained<Value>(work: Promise<Value>): Promise<Value> {
    try {
      return await work;
    } catch (failure) {
      const { ending, lastWords } = this.#transport;
      if (!ending) throw failure;
      throw new Error(`The provider's program ${ending}.${lastWords && ` Its last words were: ${lastWords}`}`);
    }
  }
}

/** A server should repeat its structured content as text, so that is added only where there is no text. */
function textOfResult({ content, structuredContent }: CallToolResult): string {
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return block.uri;
    if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
    return `[${block.type} content, which this agent cannot pass on]`;
  });
  const isTold = structuredContent === undefined || content.some((block) => block.type === 'text' && block.text);
  return [...texts, isTold ? '' : JSON.stringify(structuredContent)].filter(Boolean).join('\n');
}
