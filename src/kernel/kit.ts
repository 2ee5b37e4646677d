// The kit for writing a provider for agent.hcl, as `reins/kernel`. docs/kernel-providers.md describes it.
import { Console } from 'node:console';
import { Server, type ServerContext, type Tool } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import type { Config } from '../config/agent/model.ts';
import type { JsonObject } from '../engine/json.ts';
import {
  type CallContext,
  type Category,
  type Configure,
  type Description,
  type Invocation,
  type KernelServices,
  type Method,
  PROTOCOL_VERSION,
  type Running,
  type Setup,
} from './protocol.ts';
import { CALLBACKS, RESULTS } from './providers/shapes.ts';
import { CALL_KEY, CAPABILITY, extraMethod, NO_TIMEOUT, RETRYABLE_KEY, TRAITS_KEY } from './providers/wire.ts';

export type { Config, ConfigAttribute, ConfigSchema } from '../config/agent/model.ts';
export type * from './protocol.ts';

/** `Values` is the config as `config_schema` describes it, which the kernel has checked. */
export interface ProviderDefinition<Values = Config> extends Description {
  readonly name: string;
  readonly version: string;
  readonly configure: Configure<Values>;
}

const NEEDED: Readonly<Record<Category, readonly Method[]>> = {
  model: ['model', 'complete'],
  tool: [],
  context: ['contribute'],
  memory: ['recall'],
  frontend: ['input', 'approve', 'events'],
  widget: ['events'],
  slashcommand: [],
};

const ANYTHING = z.looseObject({});

/** Serves the provider on stdio until the kernel closes it. Stdout is the connection, so `console` goes to stderr. */
export async function serve<Values = Config>(definition: ProviderDefinition<Values>): Promise<void> {
  const { name, version, category, config_schema, hook_points } = definition;
  globalThis.console = new Console(process.stderr);
  const server = new Server({ name, version }, { capabilities: { tools: {}, experimental: { [CAPABILITY]: {} } } });
  const handle = (method: string, handler: (params: object, context: ServerContext) => Promise<object>) =>
    server.setRequestHandler(extraMethod(method), { params: ANYTHING }, async (params, context) => ({
      ...(await handler(params, context)),
    }));
  let running: Running = {};

  handle('describe', async () => ({ protocol: PROTOCOL_VERSION, category, config_schema, hook_points }));
  handle('configure', async (params) => {
    const setup = { ...params, env: process.env, kernel: kernelBehind(server) } as Setup<Values>;
    running = await definition.configure(setup);
    const { tools, commands, topics, profiles, default_model } = running;
    const needed: Method[] = [...NEEDED[category]];
    if (tools?.length) needed.push('invoke');
    if (commands?.length) needed.push('expand');
    if (hook_points?.length) needed.push('hook');
    const missing = needed.filter((method) => !running[method]);
    if (missing.length > 0) throw new Error(`It lacks these methods: ${missing.join(', ')}.`);
    return { commands, topics, profiles, default_model };
  });
  for (const method of Object.keys(RESULTS) as Method[]) {
    handle(method, async (params, context) => {
      const handler = running[method] as ((params: object, call: CallContext) => object) | undefined;
      if (!handler) throw new Error(`The provider has no ${method} method.`);
      return handler(params, callOf(context));
    });
  }
  server.setRequestHandler('tools/list', () => ({
    tools: (running.tools ?? []).map(({ name, description, input_schema, ...traits }) => ({
      name,
      description,
      inputSchema: input_schema as Tool['inputSchema'],
      _meta: { [TRAITS_KEY]: traits },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    if (!running.invoke) throw new Error('The provider has no tools.');
    const call = context.mcpReq._meta?.[CALL_KEY] as Omit<Invocation, 'tool' | 'input'>;
    const invocation = { ...call, tool: params.name, input: (params.arguments ?? {}) as JsonObject };
    const { text, is_error, retryable } = await running.invoke(invocation, callOf(context));
    return { content: [{ type: 'text', text }], isError: is_error, _meta: { [RETRYABLE_KEY]: retryable } };
  });

  server.onclose = async () => {
    await running.close?.();
    process.exit();
  };
  await server.connect(new StdioServerTransport());
}

function callOf({ mcpReq }: ServerContext): CallContext {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return {
    signal: mcpReq.signal,
    progress(message) {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
    },
  };
}

function kernelBehind(server: Server): KernelServices {
  const services = Object.keys(CALLBACKS).map((name) => [
    name,
    (params: object) =>
      server.request({ method: extraMethod(name), params: { ...params } }, ANYTHING, { timeout: NO_TIMEOUT }),
  ]);
  return Object.fromEntries(services);
}
