import { fileURLToPath } from 'node:url';

const PUPPET = fileURLToPath(new URL('puppet-provider.mjs', import.meta.url));

export interface PolicyParts {
  readonly daemon?: object;
  readonly budgetMs?: number;
  readonly agents?: object;
  readonly providers?: object;
  readonly events?: object;
}

export function providerOf(argv: readonly string[], config: object = {}, timeoutMs = 20_000) {
  return {
    protocol: 'aw-provider/v1alpha1',
    transport: { type: 'stdio', location: 'agent', argv },
    timeout_ms: timeoutMs,
    max_output_bytes: 1 << 20,
    config,
  };
}

/** A real provider program that does as its config says. See puppet-provider.mjs. */
export const puppet = (config: object = {}, timeoutMs?: number) =>
  providerOf([process.execPath, PUPPET], config, timeoutMs);

export function stepOf(
  provider: string,
  operation: string,
  effects: readonly string[],
  on_error: string,
  id = operation,
) {
  return { id, provider, operation, effects, on_error };
}

export const GUARD_STEP = stepOf('guard', 'check', ['observe', 'block'], 'block');

export const eventOf = (steps: readonly object[], rest: object = {}) => ({ enabled: true, steps, ...rest });

/** An AW document, as JSON. By default the built-in guard checks every call. */
export function policyOf({ daemon, budgetMs = 20_000, agents, providers, events }: PolicyParts = {}): string {
  const spec = {
    daemon: { startup: 'on_demand', endpoint: 'auto', state_dir: 'auto', ...daemon },
    execution: { guarantee: 'native_hook', default_event_budget_ms: budgetMs },
    audit: { enabled: true, payload: 'metadata_only' },
    agents: agents ?? { claude: { adapter: 'claude', argv: ['claude'] } },
    providers: { guard: providerOf(['reins', 'provider', 'guard']), ...providers },
    events: events ?? { 'tool.before': eventOf([GUARD_STEP]) },
  };
  return JSON.stringify(
    { apiVersion: 'aw/v1alpha1', kind: 'AWConfiguration', metadata: { name: 'test' }, spec },
    null,
    2,
  );
}
