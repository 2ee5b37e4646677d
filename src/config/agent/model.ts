// An agent.hcl as plain data, with every default applied. The way from a file to a running provider:
//
//   loadTrustedAgentFile({directory, env, whenUntrusted, file?})      cli/agent-file.ts
//       Promise<TrustedAgentFile>; throws a Refusal if the file is missing, invalid or untrusted
//   loadAgentFile(bytes, {file, env, builtinSchemas})                 load.ts
//       LoadedAgentFile; reads no file and starts nothing
//   resolveProvider(provider, trusted.distribution)                   kernel/distribution/resolve.ts
//       Promise<ResolvedProvider>, once the checksum is verified; throws a Refusal
//   providerEnvironment(provider, env)                                environment.ts
//       the whole environment of its process: the allowlist, then its entries by name
//   decodeProviderConfig(provider, schema, env)                       bridge.ts
//       DecodedConfig; `schema` may be anything that a provider sent, and is checked first
import type { Diagnostic, Range } from '../../diagnostics/diagnostic.ts';
import type { KeptBody } from '../hcl/syntax.ts';

export const HOOK_POINTS = [
  'session-start',
  'context-assemble',
  'pre-model-call',
  'post-model-response',
  'pre-tool-call',
  'plan-ready',
  'post-tool-call',
  'post-apply',
  'session-end',
] as const;
export const HOOK_MODES = ['observe', 'transform', 'veto'] as const;
export const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'] as const;
export const RISKS = ['read_only', 'low', 'moderate', 'high', 'critical'] as const;
/** The kinds that a policy can match. An `interactive` call has neither. */
export const MATCH_KINDS = ['resource', 'data_source'] as const;
export const POLICY_ACTIONS = ['allow', 'ask', 'deny'] as const;
export const ATTRIBUTE_TYPES = [
  'string',
  'number',
  'bool',
  'list_string',
  'list_number',
  'map_string',
  'object',
] as const;

export type HookPoint = (typeof HOOK_POINTS)[number];
export type HookMode = (typeof HOOK_MODES)[number];
export type LogLevel = (typeof LOG_LEVELS)[number];
export type Risk = (typeof RISKS)[number];
export type PolicyAction = (typeof POLICY_ACTIONS)[number];

export interface AgentFile {
  readonly file?: string;
  /** By local name, in starting order: as their `provider` blocks stand, then those with no block by name. */
  readonly providers: ReadonlyMap<string, Provider>;
  /** No two have the same match. */
  readonly policies: readonly Policy[];
  /** Always has `default`. If the file does not declare it: 200 turns, 5 USD, an hour, no model and no tools. */
  readonly profiles: ReadonlyMap<string, Profile>;
  /** In the order of the text. */
  readonly hooks: readonly Hook[];
  readonly settings: Settings;
}

/** An entry of `required_providers`, with its `provider` block. */
export interface Provider {
  readonly name: string;
  /** `builtin/NAME`, `github.com/…` or `gitlab.com/…`. */
  readonly source: string;
  /** A valid constraint. Only a built-in may have none. */
  readonly version?: string;
  /** Of the entry. */
  readonly range: Range;
  /** Of the `provider` block's header, if it has one. A hook that its category implies runs at this place. */
  readonly blockRange?: Range;
  /** Undecoded, and without `environment {}`. Empty if there is no block. */
  readonly body: KeptBody;
  /** The evaluated `environment {}`, sorted by name. It may hold values of the kernel's environment: never show it. */
  readonly environment: readonly (readonly [name: string, value: string])[];
}

export interface PolicyMatch {
  readonly toolName?: string;
  readonly provider?: string;
  readonly risk?: Risk;
  readonly kind?: (typeof MATCH_KINDS)[number];
}

export interface Policy {
  readonly name: string;
  readonly match: PolicyMatch;
  readonly action: PolicyAction;
  readonly range: Range;
}

export interface ModelChoice {
  /** Always declared in `required_providers`. */
  readonly provider: string;
  readonly id: string;
  readonly range: Range;
}

export interface ToolScope {
  /** May be undeclared, and then matches nothing. */
  readonly provider: string;
  /** `*` for all of the provider's. */
  readonly tool: string;
  readonly range: Range;
}

/** An absent bound is no bound. A zero written for turns, cost, time or concurrency is absent here. */
export interface Profile {
  readonly name: string;
  /** The primary, then each fallback. Empty if there is no `model` block. */
  readonly models: readonly ModelChoice[];
  readonly tools: readonly ToolScope[];
  readonly slashCommands: readonly string[];
  readonly maxTurns?: number;
  readonly maxCostUsd?: number;
  readonly maxWallClockS?: number;
  /** 0 means that it may not spawn. */
  readonly maxDepth?: number;
  readonly maxConcurrentSubagents?: number;
  /** Absent for a `default` that the file does not declare. */
  readonly range?: Range;
}

export interface Hook {
  readonly point: HookPoint;
  /** Always declared in `required_providers`. */
  readonly provider: string;
  readonly mode: HookMode;
  /** Its own, or else `default_hook_timeout_ms`. */
  readonly timeoutMs: number;
  readonly range: Range;
}

export interface Settings {
  /** May be undeclared. */
  readonly defaultFrontend?: string;
  readonly logLevel: LogLevel;
  /** When false, no exporter may be built, whatever `observability` says. */
  readonly telemetry: boolean;
  readonly retry: { readonly baseDelayMs: number; readonly backoffFactor: number; readonly maxRetries: number };
  readonly observability: Observability;
  readonly eventBus: { readonly subscribeQueueBound: number };
  readonly defaultHookTimeoutMs: number;
  readonly defaultToolTimeoutMs: number;
  /** For a root profile that sets none. */
  readonly maxDepth?: number;
  readonly doomLoop: { readonly windowSize: number; readonly threshold: number };
  readonly range?: Range;
}

export interface Observability {
  readonly endpoint: string;
  readonly protocol: 'grpc' | 'http';
  readonly samplingRatio: number;
  readonly tracesEnabled: boolean;
  readonly metricsEnabled: boolean;
  readonly logsEnabled: boolean;
  readonly exportIntervalMs: number;
  readonly serviceName: string;
  readonly resourceAttrs: Readonly<Record<string, string>>;
}

export interface LoadedAgentFile {
  /** Present when no diagnostic is an error. */
  readonly agent?: AgentFile;
  /** In the order of the text. */
  readonly diagnostics: readonly Diagnostic[];
}

/** What a provider says of its own config, spelt as it is on the wire. */
export interface ConfigSchema {
  readonly attributes: readonly ConfigAttribute[];
}

export interface ConfigAttribute {
  readonly name: string;
  readonly type: (typeof ATTRIBUTE_TYPES)[number];
  readonly required?: boolean;
  /** It must be written as exactly `env("NAME")`. On a `map_string`, an object of such calls is taken as well. */
  readonly sensitive?: boolean;
  readonly description?: string;
  /** Not empty for an `object`, and absent or empty for every other type. */
  readonly object_attributes?: readonly ConfigAttribute[];
  /** Without it, an omitted attribute is its type's zero value. Never on a sensitive attribute. */
  readonly default_json?: string;
}

export type ConfigValue = string | number | boolean | readonly string[] | readonly number[] | Config;

/** Has every attribute of its schema. */
export interface Config {
  readonly [name: string]: ConfigValue;
}

export interface DecodedConfig {
  /** Present when no diagnostic is an error. It holds secrets, so it is for its own provider alone. */
  readonly config?: Config;
  /** The values of the sensitive attributes, none empty. They must never be shown or stored. */
  readonly secrets: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Where providers that are not built in come from. It is read once, when trust is checked. */
export interface Distribution {
  /** The lock file's path, whether or not there is one. */
  readonly lockFile: string;
  /** By local name. */
  readonly locked: ReadonlyMap<string, LockedProvider>;
  /** From a local name to the absolute path of a program. */
  readonly devOverrides: ReadonlyMap<string, string>;
  /** The longest prefix first. The default mirror has the empty prefix. */
  readonly mirrors: readonly Mirror[];
  readonly env: Readonly<Record<string, string | undefined>>;
}

export interface LockedProvider {
  readonly source: string;
  /** Exact. */
  readonly version: string;
  readonly resolvedAt: string;
  /** From a platform, such as `linux_amd64`, to `sha256:` and the program's digest in hex. */
  readonly checksums: Readonly<Record<string, string>>;
  /** Other tools write it. It is kept, and not used. */
  readonly category?: string;
}

export interface Mirror {
  readonly prefix: string;
  readonly url: string;
  /** The variable that holds its token. */
  readonly authVariable?: string;
}

/** `builtin` is the source without `builtin/`. */
export type ResolvedProvider = { readonly builtin: string } | { readonly argv: readonly [string, ...string[]] };

export interface TrustedAgentFile {
  /** Absolute. */
  readonly file: string;
  readonly agent: AgentFile;
  readonly distribution: Distribution;
  /** The file, its lock file, the user's config.hcl and the programs they name: what the agent must not change. */
  readonly protectedFiles: readonly string[];
  readonly warnings: readonly Diagnostic[];
}
