// The words that the page and its server share. The page bundles this file.
import { VERDICTS } from '../audit/verdicts.ts';
import { DAY_MS, HOUR_MS } from '../engine/time.ts';

/** A row in which a step failed counts as `failed`, whatever was then done with the call. */
export const OUTCOMES = [...VERDICTS, 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The filters whose values are names that the audit holds. */
export const NAME_FILTERS = ['agent', 'project', 'session', 'tool', 'rule'] as const;
export type NameFilter = (typeof NAME_FILTERS)[number];

export const RANGES = {
  '1h': HOUR_MS,
  '24h': DAY_MS,
  '7d': 7 * DAY_MS,
  '30d': 30 * DAY_MS,
  all: Number.POSITIVE_INFINITY,
} as const;
export type Range = keyof typeof RANGES;
export const USUAL_RANGE: Range = '24h';

export const LONGEST_COMMAND = 65_536;
