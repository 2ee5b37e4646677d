// The messages of aw-provider/v1alpha1, in the wire's own field names.
import type { Json, JsonObject } from '../../engine/json.ts';
import type { EffectName, EventName } from '../../engine/vocabulary.ts';

export const API_VERSION = 'aw-provider/v1alpha1';
export const MOST_MESSAGE_BYTES = 1024 * 1024;
/** The message is level 0. */
export const MOST_DEPTH = 32;

/** Whether a whole number may be written without a fraction or an exponent: it fits i64 or u64. */
export function fitsInteger(value: bigint): boolean {
  return value >= -(2n ** 63n) && value < 2n ** 64n;
}

export type ProviderEvent = {
  readonly name: EventName;
  /** `binding_id` is the key under `spec.agents`. */
  readonly agent: { readonly adapter: string; readonly binding_id: string; readonly instance_id: string | null };
  readonly session_id: string | null;
  /** The host's own payload. */
  readonly native: JsonObject;
  /** On `tool.before`, `tool.after` and `security.violation`. */
  readonly tool?: ProviderTool;
  /** On `input.submit` and `turn.stop`. */
  readonly turn_id?: string | null;
  /** On `input.submit`. */
  readonly input?: { readonly text: string };
};

export type ProviderTool = {
  /** `bash`, `file_read` or `file_write`, else the host's name. */
  readonly name: string;
  readonly native_name: string;
  readonly call_id: string | null;
  /** In the host's own field names. */
  readonly input: Json;
  /** Null before the tool has run. */
  readonly result: Json;
  /** On `tool.after`, for a step that allows `replace_result`. */
  readonly result_projection?: ResultProjection;
};

export type ResultProjection = {
  /** What `replace_result` replaces. */
  readonly text: string;
  readonly status: 'success' | 'error' | 'interrupted' | 'denied';
  readonly content_origin: 'command_output' | 'file_content' | 'api_response';
  readonly command?: string;
};

/** `reason_code` goes into the audit: 1 to 128 letters, digits, `_`, `.` or `-`. */
export type ProviderEffect = { readonly reason_code?: string } & (
  | { readonly type: 'observe' }
  /** `text` is shown to the model. */
  | { readonly type: 'block'; readonly text?: string }
  /** The whole new input, with every top-level key of the old one. It must be the reply's only effect. */
  | { readonly type: 'replace_input'; readonly input: JsonObject }
  | { readonly type: 'replace_result'; readonly text: string }
);

interface Envelope {
  readonly api_version: typeof API_VERSION;
  readonly request_id: string;
}

export interface InvokeRequest<Config = JsonObject> extends Envelope {
  readonly method: 'invoke';
  readonly operation: string;
  readonly config: Config;
  /** SHA-256 of the policy file. */
  readonly config_revision: string;
  /** The time left for this call. */
  readonly budget_ms: number;
  /** A reply with any other effect fails as a whole. */
  readonly allowed_effects: readonly EffectName[];
  readonly event: ProviderEvent;
  readonly input_digest: string;
}

export type ProviderRequest =
  | (Envelope & { readonly method: 'describe' })
  | (Envelope & { readonly method: 'validate_config'; readonly config: JsonObject })
  | InvokeRequest;
