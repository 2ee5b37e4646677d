// Searches and counts over rows that are held in memory. The hot loops index typed arrays within their bounds.
import { NAME_FILTERS, type NameFilter, OUTCOMES, type Outcome } from '../vocabulary.ts';
import {
  BLOCK_ROWS,
  Block,
  COUNTED,
  Codes,
  type Columns,
  KIND_WIDTH,
  NAMED_FIELDS,
  type NamedField,
  NOTABLE,
  OUTCOME,
  ROLE,
  ROUTINE,
  ROWS,
} from './block.ts';

export interface Selection extends Readonly<Partial<Record<NamedField, string>>> {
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

const RULE = NAMED_FIELDS.indexOf('rule');
const MOST_CHOICES = 100;

export class Tally {
  /** Oldest first, with no id in two. */
  readonly blocks: Block[] = [];
  readonly #codes = Object.fromEntries(NAMED_FIELDS.map((field) => [field, new Codes()])) as Record<NamedField, Codes>;

  blockOf(columns: Columns): Block {
    return new Block(columns, this.#codes);
  }

  get earliest(): number {
    return this.blocks.reduce((time, { earliest }) => Math.min(time, earliest), Number.POSITIVE_INFINITY);
  }

  /** The names that can be filtered by, the most recently seen first. */
  choices(): Record<NameFilter, string[]> {
    const oldest = this.blocks[0]?.firstId ?? Number.POSITIVE_INFINITY;
    const namesOf = ({ names, lastSeen }: Codes) =>
      [...lastSeen.keys()]
        .filter((code) => (lastSeen[code] ?? 0) >= oldest)
        .sort((one, other) => (lastSeen[other] ?? 0) - (lastSeen[one] ?? 0))
        .slice(0, MOST_CHOICES)
        .map((code) => names[code] ?? '');
    const entries = NAME_FILTERS.map((field) => [field, namesOf(this.#codes[field])]);
    return Object.fromEntries(entries);
  }

  /** The ids, or the times taken, of the newest `most` rows that match and stand before row `before`. Newest first. */
  newest(selection: Selection, most: number, column: 'ids' | 'micros' = 'ids', before = Number.POSITIVE_INFINITY) {
    const found: number[] = [];
    const matcher = this.#matcher(selection, selection.withRoutine ? ROUTINE : NOTABLE);
    for (let at = this.blocks.length - 1; at >= 0 && found.length < most; at--) {
      const block = this.blocks[at] as Block;
      if (block.firstId >= before || !matcher.look(block)) continue;
      const { ids, times, kindOf, [column]: values } = block;
      for (let row = ids.length - 1; row >= 0 && found.length < most; row--) {
        if (!matcher.hits[kindOf[row] as number]) continue;
        if ((times[row] as number) >= selection.since && (ids[row] as number) < before)
          found.push(values[row] as number);
      }
    }
    return found;
  }

  /** For each bucket the rows of each of OUTCOMES; and how often each rule fired, most first. */
  count(selection: Selection, { start, step, count }: Buckets) {
    const totals = new Int32Array(count * OUTCOMES.length);
    const fired = new Int32Array(this.#codes.rule.names.length);
    const add = (kinds: Int32Array, kind: number, bucket: number, rows: number) => {
      (totals[bucket * OUTCOMES.length + (kinds[kind * KIND_WIDTH + OUTCOME] as number)] as number) += rows;
      (fired[kinds[kind * KIND_WIDTH + RULE] as number] as number) += rows;
    };
    // A row from a clock that ran ahead counts as now.
    const bucketOf = (time: number) => Math.min(count - 1, Math.floor((time - start) / step));
    const { since } = selection;
    const matcher = this.#matcher(selection, COUNTED);
    const { hits } = matcher;
    for (const block of this.blocks) {
      if (!matcher.look(block)) continue;
      const { kinds, kindOf, times } = block;
      const bucket = bucketOf(block.earliest);
      if (block.earliest >= since && bucket === bucketOf(block.latest)) {
        for (let kind = 0; kind * KIND_WIDTH < kinds.length; kind++) {
          if (hits[kind]) add(kinds, kind, bucket, kinds[kind * KIND_WIDTH + ROWS] as number);
        }
      } else {
        for (let row = 0; row < times.length; row++) {
          const [kind, time] = [kindOf[row] as number, times[row] as number];
          if (hits[kind] && time >= since) add(kinds, kind, bucketOf(time), 1);
        }
      }
    }
    return {
      buckets: Array.from({ length: count }, (_, at) => [
        ...totals.subarray(at * OUTCOMES.length, (at + 1) * OUTCOMES.length),
      ]),
      rules: this.#codes.rule.names
        .map((rule, code) => ({ rule, count: fired[code] ?? 0 }))
        .filter(({ count }, code) => code > 0 && count > 0)
        .sort((one, other) => other.count - one.count || one.rule.localeCompare(other.rule)),
    };
  }

  #matcher(selection: Selection, leastRole: number): Matcher {
    const wanted = NAMED_FIELDS.flatMap((field, at) => {
      const name = selection[field];
      return name === undefined ? [] : [at, this.#codes[field].of(name)];
    });
    if (selection.outcome) wanted.push(OUTCOME, OUTCOMES.indexOf(selection.outcome));
    return new Matcher(wanted, leastRole, selection.since);
  }
}

class Matcher {
  /** For each kind of the block last looked at, whether it matches. */
  readonly hits = new Uint8Array(BLOCK_ROWS);
  /** Pairs of a place within a kind and the number that must stand there. */
  readonly #wanted: readonly number[];
  readonly #leastRole: number;
  readonly #since: number;

  constructor(wanted: readonly number[], leastRole: number, since: number) {
    this.#wanted = wanted;
    this.#leastRole = leastRole;
    this.#since = wanted.includes(-1) ? Number.POSITIVE_INFINITY : since;
  }

  /** Whether any of the block's rows may match. */
  look({ kinds, latest }: Block): boolean {
    if (latest < this.#since) return false;
    const [wanted, hits, leastRole] = [this.#wanted, this.hits, this.#leastRole];
    let any = 0;
    for (let kind = 0, at = 0; at < kinds.length; kind++, at += KIND_WIDTH) {
      let met = 0;
      while (met < wanted.length && kinds[at + (wanted[met] as number)] === wanted[met + 1]) met += 2;
      const hit = met === wanted.length && (kinds[at + ROLE] as number) >= leastRole ? 1 : 0;
      hits[kind] = hit;
      any |= hit;
    }
    return any === 1;
  }
}
