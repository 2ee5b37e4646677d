// What the Activity page shows for one filter.
import * as z from 'zod/mini';
import type { auditRowJson } from '../../audit/record.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../engine/time.ts';
import { OUTCOMES, RANGES, type Range, USUAL_RANGE } from '../vocabulary.ts';
import type { Buckets, Selection, Tally } from './tally.ts';

/** `fleetAgent` is NAMESPACE/NAME. */
export type CallRow = ReturnType<typeof auditRowJson> & { readonly fleetAgent?: string };

/** Audit rows, wherever they are kept. */
export interface Records {
  readonly tally: Tally;
  /** The rows with these ids of the tally's, oldest first. */
  rows(ids: readonly number[]): CallRow[];
  /** From 0 to 1, while older rows are still being loaded. */
  readonly progress?: number;
  /** What was left out, in sentences. */
  readonly notes: readonly string[];
  readonly isFleet?: boolean;
}

const name = z.optional(z.string());
const digits = (pattern: RegExp) => z.optional(z.string().check(z.regex(pattern, 'It must be a whole number.')));

export const activityQuery = z.strictObject({
  ...{ agent: name, project: name, session: name, tool: name, rule: name },
  verdict: z.optional(z.enum(OUTCOMES)),
  range: z.optional(z.enum(Object.keys(RANGES) as Range[])),
  events: z.optional(z.literal('all')),
  before: digits(/^\d{1,16}$/),
  /** The reader's minutes behind UTC, so that a bucket starts at their midnight. */
  zone: digits(/^-?\d{1,3}$/),
  format: z.optional(z.enum(['jsonl', 'csv'])),
});
export type ActivityQuery = z.infer<typeof activityQuery>;

export function selectionOf(query: ActivityQuery, now: number): Selection {
  const { agent, project, session, tool, rule, verdict, range = USUAL_RANGE, events } = query;
  const since = Math.max(0, now - RANGES[range]);
  return { agent, project, session, tool, rule, outcome: verdict, since, withRoutine: events === 'all' };
}

const PAGE_ROWS = 50;
const MOST_RULES = 6;
const TIMED_ROWS = 1000;
const MOST_BUCKETS = 60;
const STEPS = [1, 5, 15, 30].map((n) => n * MINUTE_MS).concat([1, 3, 6, 12].map((n) => n * HOUR_MS));

export function summarize({ tally, rows, progress, notes, isFleet }: Records, query: ActivityQuery, now: number) {
  const selection = selectionOf(query, now);
  const from = query.range === 'all' ? Math.max(0, Math.min(tally.earliest, now - HOUR_MS)) : selection.since;
  const layout = bucketsFor(from, now, Number(query.zone ?? 0) * MINUTE_MS);
  const { buckets, rules } = tally.count(selection, layout);
  const ids = tally.newest(selection, PAGE_ROWS + 1, 'ids', query.before ? Number(query.before) : undefined);
  const timeOf = (event: string) =>
    spread(tally.newest({ ...selection, event, withRoutine: true }, TIMED_ROWS, 'micros'));
  return {
    chart: { start: layout.start, step: layout.step, buckets },
    rules: rules.slice(0, MOST_RULES),
    micros: { before: timeOf('tool.before'), after: timeOf('tool.after') },
    rows: rows(ids.slice(0, PAGE_ROWS)).reverse(),
    /** The `before` of the next page. */
    older: ids.length > PAGE_ROWS ? ids[PAGE_ROWS - 1] : undefined,
    /** Nothing was ever recorded. Of a fleet, only the chosen time was read. */
    isEmpty: tally.blocks.length === 0 && (!isFleet || query.range === 'all'),
    progress,
    notes,
  };
}

function bucketsFor(from: number, to: number, zoneMs: number): Buckets {
  const least = (to - from) / MOST_BUCKETS;
  const step = STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
  const start = Math.floor((from - zoneMs) / step) * step + zoneMs;
  return { start, step, count: Math.floor((to - start) / step) + 1 };
}

function spread(values: readonly number[]) {
  if (values.length === 0) return undefined;
  const sorted = Float64Array.from(values).sort();
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  return { rows: sorted.length, median: at(0.5), p95: at(0.95), slowest: at(1) };
}
