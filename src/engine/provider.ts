import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Call } from './call.ts';
import type { Json, JsonObject } from './json.ts';
import type { EffectName, EventName } from './vocabulary.ts';

/** `reasonCode` goes into the audit, so it never holds any part of a call. A guard rule's id is its reason code. */
export type Effect =
  | { readonly type: 'observe'; readonly reasonCode?: string }
  | BlockEffect
  | { readonly type: 'replace_input'; readonly reasonCode?: string; readonly input: JsonObject }
  /** `value` is the whole new result, in the host's shape. */
  | { readonly type: 'replace_result'; readonly reasonCode?: string; readonly value: Json };

export interface BlockEffect {
  readonly type: 'block';
  readonly reasonCode?: string;
  /** Shown to the model, and never audited. */
  readonly text?: string;
  /** What the rule objects to, such as a resolved path. A person may grant a rule and target for a session. */
  readonly target?: string;
  /** No grant from a person lifts it. */
  readonly binding?: boolean;
}

export interface Operation {
  readonly name: string;
  readonly events: readonly EventName[];
  readonly effects: readonly EffectName[];
  /** Limits an event to these adapters. */
  readonly eventAdapters?: Readonly<Partial<Record<EventName, readonly string[]>>>;
  /** Another operation of this provider that must block on every `tool.before` for this one's rewrite to be safe. */
  readonly needsBefore?: string;
}

export interface Invocation {
  readonly operation: string;
  readonly call: Call;
  readonly allowedEffects: readonly EffectName[];
  /** The time left, in whole milliseconds and at least 1. */
  readonly budgetMs: number;
}

/**
 * One provider of a Plan, bound to its config and to one Scene.
 * Every method settles within its time limit, and fails only with a ProviderFailure.
 */
export interface Provider {
  describe(): Promise<readonly Operation[]>;
  /** Paths start inside the provider's `config`. */
  checkConfig(): Promise<readonly Diagnostic[]>;
  /** No effects means no objection. The engine refuses any effect outside `allowedEffects`. */
  invoke(invocation: Invocation): Promise<readonly Effect[]>;
  /** Calls are coming: get ready, off their path. Admission alone never calls it. */
  warm(): void;
  /** Ends every process that it started. */
  close(): Promise<void>;
}

export class ProviderFailure extends Error {
  /** For the audit, such as `deadline_exceeded`, `exit` or `provider.<its error_code>`. */
  readonly code: string;

  /** `message` completes "The provider …", and holds nothing that the provider printed or was sent. */
  constructor(code: string, message: string) {
    super(message);
    this.name = 'ProviderFailure';
    this.code = code;
  }
}
