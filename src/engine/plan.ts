import type { Adapter, EffectName, EventName, FailureAction, PortableTool } from './vocabulary.ts';

/** A valid AW document with its defaults applied, and without its disabled events and steps. */
export interface Plan {
  readonly name: string;
  /** SHA-256 of the document's exact bytes, in lowercase hex. */
  readonly revision: string;
  readonly daemon: DaemonSettings;
  readonly agents: ReadonlyMap<string, AgentSpec>;
  readonly providers: ReadonlyMap<string, ProviderSpec>;
  readonly events: ReadonlyMap<EventName, EventPlan>;
}

export interface DaemonSettings {
  readonly startup: 'on_demand' | 'external';
  /** `auto` or a path, as written. */
  readonly endpoint: string;
  readonly stateDir: string;
}

export type Argv = readonly [string, ...string[]];

export interface AgentSpec {
  readonly adapter: Adapter;
  readonly argv: Argv;
}

/** JSON, except that an integer too large for a number is a bigint, so that no digit is lost. */
export type ConfigValue = null | boolean | number | bigint | string | readonly ConfigValue[] | ProviderConfig;
export interface ProviderConfig {
  readonly [key: string]: ConfigValue;
}

export interface ProviderSpec {
  readonly argv: Argv;
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
  readonly config: ProviderConfig;
}

export type Selector =
  | { readonly kind: 'portable'; readonly tool: PortableTool }
  | { readonly kind: 'native'; readonly adapter: Adapter; readonly name: string };

export interface EventPlan {
  readonly required: boolean;
  readonly budgetMs: number;
  /** Absent means every tool, as does `['*']` in the document. In the document's order. */
  readonly selectors?: readonly Selector[];
  /** Only on `tool.before`: the steps of `security.violation` then check the final input. */
  readonly guarded: boolean;
  readonly steps: readonly Step[];
}

export interface Step {
  readonly id: string;
  /** Its position in the document's list, disabled steps counted, for diagnostics. */
  readonly index: number;
  readonly provider: string;
  readonly operation: string;
  readonly effects: readonly EffectName[];
  readonly onError: FailureAction;
}

/** The NAME in `argv: [reins, provider, NAME]`, which is how a document declares a built-in. */
export function builtinName(argv: readonly string[]): string | undefined {
  return argv.length === 3 && argv[0] === 'reins' && argv[1] === 'provider' ? argv[2] : undefined;
}
