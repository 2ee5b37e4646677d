// Searches and counts over rows that are held in memory. The hot loops index typed arrays within their bounds.
import { NAME_FILTERS, type NameFilter, OUTCOMES, type Outcome } from '../vocabulary.ts';
import { BLOCK_ROWS, Block, type Columns, Numbered, type Role, type Shape } from './block.ts';

export interface Selection extends Readonly<Partial<Record<NameFilter | 'event', string>>> {
  readonly outcome?: Outcome;
  /** Milliseconds since 1970. */
  readonly since: number;
  readonly withRoutine?: boolean;
}

/** `count` stretches of `step` milliseconds, from `start`. */
export interface Buckets {
  readonly start: number;
  readonly step: number;
  readonly count: number;
}

const SHAPE_FILTERS = ['agent', 'project', 'tool', 'rule', 'event', 'outcome'] as const;
const MOST_CHOICES = 100;
const ANY_SESSION = -1;

export class Tally {
  /** Oldest first, with no id in two. */
  readonly blocks: Block[] = [];
  readonly #shapes = new Numbered<Shape>();
  readonly #sessions = new Numbered<string | null>();

  blockOf(columns: Columns): Block {
    return new Block(columns, this.#shapes, this.#sessions);
  }

  get earliest(): number {
    return this.blocks.reduce((time, { earliest }) => Math.min(time, earliest), Number.POSITIVE_INFINITY);
  }

  /** The names that can be filtered by, the most recently seen first. */
  choices(): Record<NameFilter, string[]> {
    const oldest = this.blocks[0]?.firstId ?? Number.POSITIVE_INFINITY;
    const recent = <Value>({ entries }: Numbered<Value>) =>
      entries
        .filter(({ lastSeen }) => lastSeen >= oldest)
        .sort((one, other) => other.lastSeen - one.lastSeen)
        .map(({ value }) => value);
    const shapes = recent(this.#shapes);
    const entries = NAME_FILTERS.map((field) => {
      const names = field === 'session' ? recent(this.#sessions) : [...new Set(shapes.map((shape) => shape[field]))];
      return [field, names.filter(Boolean).slice(0, MOST_CHOICES)];
    });
    return Object.fromEntries(entries);
  }

  /** The ids, or the times taken, of the newest `most` rows that match and stand before row `before`. Newest first. */
  newest(selection: Selection, most: number, column: 'ids' | 'micros' = 'ids', before = Number.POSITIVE_INFINITY) {
    const found: number[] = [];
    const matcher = this.#matcher(selection, (role) => role !== 'routine' || !!selection.withRoutine);
    for (let at = this.blocks.length - 1; matcher && at >= 0 && found.length < most; at--) {
      const block = this.blocks[at] as Block;
      if (block.firstId < before) matcher.collect(block, block[column], before, found);
    }
    return found.slice(0, most);
  }

  /** For each bucket the rows of each of OUTCOMES; and how often each rule fired, most first. */
  count(selection: Selection, layout: Buckets) {
    const byBucket = new Int32Array(layout.count * OUTCOMES.length);
    const byShape = new Int32Array(this.#shapes.entries.length);
    const matcher = this.#matcher(selection, (role) => role === 'counted');
    for (const block of this.blocks) matcher?.count(block, layout, byBucket, byShape);

    const fired = new Map<string, number>();
    this.#shapes.entries.forEach(({ value: { rule } }, shape) => {
      const rows = byShape[shape];
      if (rule && rows) fired.set(rule, (fired.get(rule) ?? 0) + rows);
    });
    return {
      buckets: Array.from({ length: layout.count }, (_, at) =>
        OUTCOMES.map((_, outcome) => byBucket[at * OUTCOMES.length + outcome] ?? 0),
      ),
      rules: [...fired]
        .map(([rule, count]) => ({ rule, count }))
        .sort((one, other) => other.count - one.count || one.rule.localeCompare(other.rule)),
    };
  }

  /** Undefined if no row can match. */
  #matcher(selection: Selection, takes: (role: Role) => boolean): Matcher | undefined {
    const fields = SHAPE_FILTERS.filter((field) => selection[field] !== undefined);
    const marks = this.#shapes.entries.map(({ value: shape }) =>
      takes(shape.role) && fields.every((field) => shape[field] === selection[field])
        ? OUTCOMES.indexOf(shape.outcome) + 1
        : 0,
    );
    const session = selection.session === undefined ? ANY_SESSION : this.#sessions.numberOf(selection.session);
    return session !== undefined && marks.some(Boolean)
      ? new Matcher(new Uint8Array(marks), session, selection.since)
      : undefined;
  }
}

/** For each kind of the block last looked at, the mark of its shape, or 0 if it does not match. */
const hits = new Uint8Array(BLOCK_ROWS);

class Matcher {
  /** For each shape, 0 if it does not match, else 1 more than its place in OUTCOMES. */
  readonly marks: Uint8Array;
  readonly session: number;
  readonly since: number;

  constructor(marks: Uint8Array, session: number, since: number) {
    this.marks = marks;
    this.session = session;
    this.since = since;
  }

  /** Adds the value of each row that matches, newest first. */
  collect(block: Block, values: Float64Array, before: number, found: number[]): void {
    const { ids, times, kindOf } = block;
    for (let left = this.look(block), row = ids.length - 1; left > 0; row--) {
      if (hits[kindOf[row] as number] === 0) continue;
      left--;
      if ((times[row] as number) >= this.since && (ids[row] as number) < before) found.push(values[row] as number);
    }
  }

  count(block: Block, layout: Buckets, byBucket: Int32Array, byShape: Int32Array): void {
    if (this.look(block) === 0) return;
    const { kindOf, shapeOf, rowsOf, times, earliest, latest } = block;
    const place = placeOf(earliest, layout);
    const isInOneBucket = earliest >= this.since && place === placeOf(latest, layout);
    for (let at = 0, end = isInOneBucket ? rowsOf.length : times.length; at < end; at++) {
      const kind = isInOneBucket ? at : (kindOf[at] as number);
      const mark = hits[kind] as number;
      if (mark === 0 || (!isInOneBucket && (times[at] as number) < this.since)) continue;
      const rows = isInOneBucket ? (rowsOf[kind] as number) : 1;
      (byBucket[(isInOneBucket ? place : placeOf(times[at] as number, layout)) + mark - 1] as number) += rows;
      (byShape[shapeOf[kind] as number] as number) += rows;
    }
  }

  /** Fills `hits`, and gives the number of rows that match but for their time. */
  look({ shapeOf, sessionOf, rowsOf, latest }: Block): number {
    if (latest < this.since) return 0;
    const { marks, session } = this;
    let rows = 0;
    for (let kind = 0; kind < shapeOf.length; kind++) {
      const mark =
        session === ANY_SESSION || sessionOf[kind] === session ? (marks[shapeOf[kind] as number] as number) : 0;
      hits[kind] = mark;
      if (mark > 0) rows += rowsOf[kind] as number;
    }
    return rows;
  }
}

/** Where the counts of a time's bucket start. A row from a clock that ran ahead counts as now. */
function placeOf(time: number, { start, step, count }: Buckets): number {
  return Math.min(count - 1, Math.floor((time - start) / step)) * OUTCOMES.length;
}
