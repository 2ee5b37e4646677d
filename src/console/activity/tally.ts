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

/** The kinds that match, in the block last looked at, and then its rows that do. */
const [hitKinds, hitRows] = [new Int16Array(BLOCK_ROWS), new Int16Array(BLOCK_ROWS)];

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
    const { ids, times, newestOf, rowBefore } = block;
    let rows = 0;
    for (let at = 0, kinds = this.look(block); at < kinds; at++) {
      for (let row = newestOf[hitKinds[at] as number] as number; row >= 0; row = rowBefore[row] as number) {
        if ((times[row] as number) >= this.since && (ids[row] as number) < before) hitRows[rows++] = row;
      }
    }
    if (rows > 1) hitRows.subarray(0, rows).sort();
    while (rows > 0) found.push(values[hitRows[--rows] as number] as number);
  }

  count(block: Block, layout: Buckets, byBucket: Int32Array, byShape: Int32Array): void {
    const { shapeOf, rowsOf, newestOf, rowBefore, times, earliest, latest } = block;
    const place = placeOf(earliest, layout);
    const isInOneBucket = earliest >= this.since && place === placeOf(latest, layout);
    for (let at = 0, kinds = this.look(block); at < kinds; at++) {
      const kind = hitKinds[at] as number;
      const shape = shapeOf[kind] as number;
      const outcome = (this.marks[shape] as number) - 1;
      if (isInOneBucket) {
        (byBucket[place + outcome] as number) += rowsOf[kind] as number;
        (byShape[shape] as number) += rowsOf[kind] as number;
        continue;
      }
      for (let row = newestOf[kind] as number; row >= 0; row = rowBefore[row] as number) {
        if ((times[row] as number) < this.since) continue;
        (byBucket[placeOf(times[row] as number, layout) + outcome] as number)++;
        (byShape[shape] as number)++;
      }
    }
  }

  /** Fills `hitKinds`, and gives their number. Their rows match but for their time. */
  look({ shapeOf, sessionOf, latest }: Block): number {
    if (latest < this.since) return 0;
    const { marks, session } = this;
    let kinds = 0;
    for (let kind = 0; kind < shapeOf.length; kind++) {
      if (marks[shapeOf[kind] as number] !== 0 && (session === ANY_SESSION || sessionOf[kind] === session)) {
        hitKinds[kinds++] = kind;
      }
    }
    return kinds;
  }
}

/** Where the counts of a time's bucket start. A row from a clock that ran ahead counts as now. */
function placeOf(time: number, { start, step, count }: Buckets): number {
  return Math.min(count - 1, Math.floor((time - start) / step)) * OUTCOMES.length;
}
