// What the kernel and a provider say to each other. All of it is JSON, spelt as it is on the wire, and a built-in
// has the same interface as a program. docs/kernel-providers.md maps it to MCP.
import type { Config, ConfigSchema, HookMode, HookPoint, LogLevel, Risk } from '../config/agent/model.ts';
import type { Json, JsonObject } from '../engine/json.ts';

export const PROTOCOL_VERSION = 1;
export const CATEGORIES = ['model', 'tool', 'context', 'memory', 'frontend', 'widget', 'slashcommand'] as const;
export const TOOL_KINDS = ['resource', 'data_source', 'interactive'] as const;
export const MODEL_FAULTS = [
  'rate_limited',
  'overloaded',
  'context_length_exceeded',
  'auth_error',
  'invalid_request',
  'content_filtered',
  'unknown',
] as const;

export type Category = (typeof CATEGORIES)[number];

/** What a provider says of itself before it has any config. */
export interface Description {
  readonly category: Category;
  readonly config_schema?: ConfigSchema;
  /** The points at which a `hook` block may name it. */
  readonly hook_points?: readonly HookPoint[];
}

export interface Setup<Values = Config> {
  readonly config: Values;
  /** Where the agent started. */
  readonly directory: string;
  readonly project_root: string;
  /** The allowlist and the provider's own `environment {}`. */
  readonly env: Readonly<Record<string, string>>;
  readonly kernel: KernelServices;
}

/** What a configured provider has to give. */
export interface Offer {
  readonly tools?: readonly ToolSpec[];
  /** Slash commands that `expand` turns into a prompt. */
  readonly commands?: readonly { readonly name: string; readonly description?: string }[];
  /** For `events`: exact topics, or ones that end in `.*`. A frontend or a widget gets all by default. */
  readonly topics?: readonly string[];
  /** The profiles that it will spawn, which the kernel checks at the start. */
  readonly profiles?: readonly string[];
  /** For a profile with no `model` block. */
  readonly default_model?: string;
}

export interface Running extends Offer, Handlers {
  close?(): void | Promise<void>;
}

/** Throws if the config cannot be used. */
export type Configure<Values = Config> = (setup: Setup<Values>) => Running | Promise<Running>;

export interface Methods {
  /** Model. */
  model(params: { readonly id: string }): ModelInfo;
  complete(params: CompletionRequest): Completion | { readonly error: ModelFault };
  /** Any provider that offers tools. A preview is what a person is shown, and changes nothing. */
  invoke(params: Invocation): ToolOutput;
  preview(params: Invocation): { readonly text: string };
  /** Context and memory, before each request to the model. */
  contribute(params: ContextRequest): { readonly sections: readonly Section[] };
  recall(params: ContextRequest): { readonly sections: readonly Section[] };
  /** Slash command. */
  expand(params: { readonly command: string; readonly arguments: string }): { readonly prompt: string };
  /** Frontend. An input with no text ends the session. */
  input(params: object): { readonly text?: string };
  approve(params: PlanItem): Approval;
  answer(params: { readonly question: string }): { readonly text: string };
  /** Any provider. */
  hook(params: { readonly point: HookPoint; readonly mode: HookMode; readonly payload: object }): HookReply;
  events(params: { readonly events: readonly BusEvent[] }): object;
}

export type Method = keyof Methods;
export type Params<Name extends Method> = Parameters<Methods[Name]>[0];
export type Result<Name extends Method> = ReturnType<Methods[Name]>;

export type Handlers = {
  readonly [Name in Method]?: (params: Params<Name>, call: CallContext) => Result<Name> | Promise<Result<Name>>;
};

export interface CallContext {
  /** Aborted when the answer is no longer wanted. */
  readonly signal: AbortSignal;
  /** Streams a piece of a completion's text. */
  progress(text: string): void;
}

/** What a provider may ask of the kernel. */
export interface KernelServices {
  log(params: { readonly level: LogLevel; readonly message: string }): Promise<object>;
  /** Its topic is `plugin.CATEGORY.NAME.TYPE`. */
  publish(params: { readonly type: string; readonly payload: JsonObject }): Promise<object>;
  /** Replaces its subscription, or opens it again after an overflow. */
  subscribe(params: { readonly topics: readonly string[] }): Promise<object>;
  /** Cancels the turn. Only for the attached frontend. */
  interrupt(params: object): Promise<object>;
  /** Runs a sub-agent to its end. Only during a call of a tool that `spawns`. */
  spawn(params: { readonly call_id: string; readonly prompt: string; readonly profile?: string }): Promise<ToolOutput>;
  /** Asks the person. Only during a call of an `interactive` tool. */
  ask(params: { readonly call_id: string; readonly question: string }): Promise<{ readonly text: string }>;
}

export interface ToolSpec extends ToolTraits {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema for an object. The kernel checks each input against it. */
  readonly input_schema: JsonObject;
}

export interface ToolTraits {
  readonly kind: (typeof TOOL_KINDS)[number];
  /** `read_only` for every kind but `resource`, and never for that. */
  readonly risk: Risk;
  /** By default `default_tool_timeout_ms`. With 0 the provider keeps the time itself. */
  readonly timeout_ms?: number;
  /** Unless it is `safe`, a call has its provider to itself. Safe calls wait only for those with equal `key_fields`. */
  readonly concurrency?: { readonly safe: boolean; readonly key_fields?: readonly string[] };
  /** Whether a `resource` may be tried again after a `retryable` error. */
  readonly idempotent?: boolean;
  readonly spawns?: boolean;
  /** Its successful result is the turn's answer. */
  readonly terminates_turn?: boolean;
}

export interface Invocation {
  readonly call_id: string;
  readonly tool: string;
  readonly input: JsonObject;
  readonly default_timeout_ms: number;
}

export interface ToolOutput {
  readonly text: string;
  readonly is_error?: boolean;
  readonly retryable?: boolean;
}

export interface PlanItem {
  readonly id: string;
  /** The model's id for the call. */
  readonly call_id: string;
  readonly provider: string;
  readonly operation_name: string;
  readonly input: JsonObject;
  readonly kind: ToolTraits['kind'];
  readonly risk: Risk;
  readonly description: string;
  /** The command or the diff. Empty if the provider gave none. */
  readonly preview: string;
}

export interface Approval {
  readonly decision: 'allow' | 'deny';
  /** `session` allows this tool of this provider until the agent exits. */
  readonly scope?: 'once' | 'session';
  /** Runs in place of the model's input, after the same checks. */
  readonly corrected_input?: JsonObject;
  /** For the model. */
  readonly reason?: string;
}

/** `meta` is the model provider's own, such as a signature, and is given back to it unchanged. */
export type Part =
  { readonly type: 'text' | 'reasoning'; readonly text: string; readonly meta?: JsonObject } | CallPart;

export interface CallPart {
  readonly type: 'call';
  readonly id: string;
  readonly name: string;
  readonly input: Json;
  readonly meta?: JsonObject;
}

export type Message =
  | { readonly role: 'user'; readonly text: string }
  | { readonly role: 'assistant'; readonly parts: readonly Part[] }
  | ToolMessage;

export interface ToolMessage {
  readonly role: 'tool';
  readonly call_id: string;
  readonly name: string;
  readonly text: string;
  readonly is_error: boolean;
}

export interface ModelInfo {
  readonly supports_tools: boolean;
  /** Whether its completions come with `cost_usd`. */
  readonly priced: boolean;
  readonly context_window?: number;
}

export interface CompletionRequest {
  readonly model: string;
  readonly system: string;
  readonly messages: readonly Message[];
  readonly tools: readonly Pick<ToolSpec, 'name' | 'description' | 'input_schema'>[];
}

export interface Usage {
  /** Cached tokens included. */
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_read_tokens?: number;
  readonly cache_write_tokens?: number;
}

export interface Completion {
  readonly parts: readonly Part[];
  /** The reply was cut off at the output limit. */
  readonly truncated?: boolean;
  readonly usage?: Usage;
  readonly cost_usd?: number;
}

export interface ModelFault {
  readonly kind: (typeof MODEL_FAULTS)[number];
  readonly message: string;
  readonly retry_after_seconds?: number;
}

export interface ContextRequest {
  readonly session_id: string;
  /** The prompt that is being worked on. */
  readonly prompt: string;
  /** The kernel counts four bytes of a section's text as a token, and drops each section that does not fit. */
  readonly token_budget: number;
}

export interface Section {
  readonly label: string;
  readonly text: string;
}

/** A veto must give a `decision`. A transform must give `messages` or `sections`, whichever its point has. */
export interface HookReply {
  readonly decision?: 'allow' | 'deny';
  readonly reason?: string;
  readonly messages?: readonly Message[];
  readonly sections?: readonly Section[];
}

export interface BusEvent {
  readonly topic: string;
  readonly payload: object;
}
