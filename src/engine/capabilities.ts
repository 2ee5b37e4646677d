import type { EventName, PortableTool } from './vocabulary.ts';

export interface Support {
  readonly level: 'full' | 'partial' | 'none';
  /** A test with the real agent has shown it. */
  readonly verified: boolean;
  /** For `partial`: each case that is not covered, as a clause in plain words. */
  readonly holes: readonly string[];
}

/** The effects that change something, and the failure action that needs more than a block does. */
export const CONTROLS = ['block', 'replace_input', 'replace_result', 'withhold_result'] as const;
export type Control = (typeof CONTROLS)[number];

/** What one host can do on one route. */
export interface Capabilities {
  /** An event left out has no source. */
  readonly events: Readonly<Partial<Record<EventName, Support>>>;
  readonly controls: Readonly<Record<Control, Support>>;
  /** The portable selectors that some tool of this host answers to. */
  readonly tools: readonly PortableTool[];
  /** The longest event budget that the host's hook can wait out. */
  readonly maxBudgetMs: number;
}

export const NONE: Support = { level: 'none', verified: false, holes: [] };
export const FULL: Support = { level: 'full', verified: true, holes: [] };

export function partial(...holes: [string, ...string[]]): Support {
  return { level: 'partial', verified: true, holes };
}

/** The same support, known only from the host's documentation or source. */
export function unverified(support: Support): Support {
  return { ...support, verified: false };
}
