import { isDeepStrictEqual } from 'node:util';
import type { Decision } from '../../engine/decision.ts';
import type { PlacedCall } from '../../transcripts/read.ts';

/** `noted` is a call let through that a rule remarked on; `failed` is one that a step could not check. */
export interface Finding {
  readonly verdict: 'allowed' | 'noted' | 'rewritten' | 'blocked' | 'failed';
  /** For `failed`, the failure's code. */
  readonly rule: string | null;
}

export function findingOf({ outcome, rule, failure, blocks }: Decision): Finding {
  if (failure && blocks.length === 0) return { verdict: 'failed', rule: failure };
  if (outcome.verdict === 'blocked' || outcome.verdict === 'rewritten')
    return { verdict: outcome.verdict, rule: rule ?? null };
  return rule ? { verdict: 'noted', rule } : { verdict: 'allowed', rule: null };
}

export interface Group<Label> {
  readonly label: Label;
  count: number;
  /** The newest calls that differ, newest first. */
  examples: PlacedCall[];
}

/** Counts calls under labels, and keeps a few of each. */
export class Tally<Label> {
  readonly #mostExamples: number;
  readonly #groups = new Map<string, Group<Label>>();

  constructor(mostExamples: number) {
    this.#mostExamples = mostExamples;
  }

  add(label: Label, call: PlacedCall): void {
    const key = JSON.stringify(label);
    const group = this.#groups.get(key) ?? { label, count: 0, examples: [] };
    this.#groups.set(key, group);
    group.count++;
    if (group.examples.some(({ input }) => isDeepStrictEqual(input, call.input))) return;
    const newestFirst = [...group.examples, call].sort((one, other) => (other.time ?? 0) - (one.time ?? 0));
    group.examples = newestFirst.slice(0, this.#mostExamples);
  }

  /** The largest first. */
  groups(): Group<Label>[] {
    return [...this.#groups.values()].sort((one, other) => other.count - one.count);
  }
}
