import type { Call } from './call.ts';
import type { Json, JsonObject } from './json.ts';
import type { Plan } from './plan.ts';
import type { BlockEffect } from './provider.ts';
import { canStop, matchingEvent } from './selectors.ts';
import type { Adapter, EffectName, EventName } from './vocabulary.ts';

/** What the host must do. `allowed` means no objection: the host's own permission checks still apply. */
export type Outcome =
  | { readonly verdict: 'allowed' }
  | { readonly verdict: 'blocked'; readonly reason: string }
  | { readonly verdict: 'rewritten'; readonly input: JsonObject }
  | { readonly verdict: 'redacted'; readonly result: Json }
  | { readonly verdict: 'withheld'; readonly reason: string };

export const NO_OBJECTION: Outcome = { verdict: 'allowed' };

export interface Decision {
  readonly outcome: Outcome;
  /** The reason code behind the outcome or, where there was no objection, the first one observed. */
  readonly rule?: string;
  /** The code of the first step that failed. A block that has this and no `blocks` is not a policy hit. */
  readonly failure?: string;
  /** What a provider objected to, less what a person has granted. */
  readonly blocks: readonly BlockEffect[];
  readonly steps: readonly StepRecord[];
}

/** Metadata only, since it is audited as it stands. */
export interface StepRecord {
  readonly id: string;
  /** Present on a step of the final guard. */
  readonly event?: EventName;
  readonly provider: string;
  readonly status: 'ok' | 'failed' | 'skipped';
  readonly micros: number;
  readonly failure?: string;
  /** `granted` marks a block that a person lifted. */
  readonly effects?: readonly { readonly type: EffectName; readonly code?: string; readonly granted?: true }[];
}

/**
 * The outcome when the steps cannot be run at all: closed wherever one of them could have stopped or hidden
 * something. Without a Plan every tool call counts as such. `trouble` says what went wrong and how to recover.
 */
export function closedOutcome(plan: Plan | undefined, adapter: Adapter, call: Call, trouble: string): Outcome {
  if (call.event !== 'tool.before' && call.event !== 'tool.after') return NO_OBJECTION;
  if (plan) {
    const event = matchingEvent(plan, adapter, call);
    if (!event || !canStop(plan, event)) return NO_OBJECTION;
  }
  return call.event === 'tool.before'
    ? { verdict: 'blocked', reason: `Reins could not check this call, so it did not run. ${trouble}` }
    : { verdict: 'withheld', reason: `The tool ran, but Reins could not check its result and withheld it. ${trouble}` };
}
