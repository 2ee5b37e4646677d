// A run of audit rows in the form in which they are counted. Rows that agree in every field that can be filtered
// are one kind, so a count looks at each kind and not at each row.
import type { AuditRow } from '../../audit/record.ts';
import { NAME_FILTERS, OUTCOMES } from '../vocabulary.ts';

export const NAMED_FIELDS = [...NAME_FILTERS, 'event'] as const;
export const KIND_FIELDS = [...NAMED_FIELDS, 'verdict', 'failure'] as const satisfies readonly (keyof AuditRow)[];
export type NamedField = (typeof NAMED_FIELDS)[number];

/** Rows as columns, oldest first. Each of `kinds` is the JSON list of a row's KIND_FIELDS. */
export interface Columns {
  readonly ids: readonly number[];
  readonly times: readonly number[];
  readonly micros: readonly number[];
  readonly kinds: readonly string[];
}

/** An event that only says that all went on as usual, such as a result that was let through. */
export const ROUTINE = 0;
/** Worth listing, though it is not about a tool. */
export const NOTABLE = 1;
export const COUNTED = 2;

export const BLOCK_ROWS = 1024;

/** Where each number stands within a kind. The named fields come first, as codes. */
export const OUTCOME = NAMED_FIELDS.length;
export const ROLE = OUTCOME + 1;
export const ROWS = ROLE + 1;
export const KIND_WIDTH = ROWS + 1;

/** A number for each value of one field. 0 stands for none. */
export class Codes {
  readonly names: string[] = [''];
  /** By code, the id of the newest row that has it. */
  readonly lastSeen: number[] = [0];
  readonly #codes = new Map<string, number>();

  /** -1, which matches nothing, for a name that no row has. */
  of(name: string): number {
    return this.#codes.get(name) ?? -1;
  }

  add(name: string | null, seenAt: number): number {
    if (name === null) return 0;
    const code = this.#codes.get(name) ?? this.names.push(name) - 1;
    this.#codes.set(name, code);
    this.lastSeen[code] = Math.max(this.lastSeen[code] ?? 0, seenAt);
    return code;
  }
}

export class Block {
  readonly ids: Float64Array;
  readonly times: Float64Array;
  readonly micros: Float32Array;
  /** For each row, the number of its kind. */
  readonly kindOf: Uint16Array;
  /** KIND_WIDTH numbers for each kind. */
  readonly kinds: Int32Array;
  readonly firstId: number;
  readonly lastId: number;
  readonly earliest: number;
  readonly latest: number;

  /** It takes at least one row, and at most BLOCK_ROWS. */
  constructor({ ids, times, micros, kinds }: Columns, codes: Readonly<Record<NamedField, Codes>>) {
    this.ids = Float64Array.from(ids);
    this.times = Float64Array.from(times);
    this.micros = Float32Array.from(micros);
    this.firstId = ids[0] ?? 0;
    this.lastId = ids.at(-1) ?? 0;
    this.earliest = Math.min(...times);
    this.latest = Math.max(...times);

    const numbers = new Map<string, number>();
    const lastSeen: number[] = [];
    this.kindOf = new Uint16Array(kinds.length);
    kinds.forEach((kind, row) => {
      const number = numbers.get(kind) ?? numbers.size;
      if (number === numbers.size) numbers.set(kind, number);
      this.kindOf[row] = number;
      lastSeen[number] = ids[row] ?? 0;
    });
    this.kinds = new Int32Array(numbers.size * KIND_WIDTH);
    for (const [kind, number] of numbers) {
      const values: (string | null)[] = JSON.parse(kind);
      const [rule, event, verdict, failure] = values.slice(-4);
      const outcome = failure ? 'failed' : verdict;
      const named = NAMED_FIELDS.map((field, at) => codes[field].add(values[at] ?? null, lastSeen[number] ?? 0));
      const known = Math.max(0, (OUTCOMES as readonly unknown[]).indexOf(outcome));
      this.kinds.set([...named, known, roleOf(event ?? '', outcome === 'allowed' && !rule)], number * KIND_WIDTH);
    }
    for (const number of this.kindOf) (this.kinds[number * KIND_WIDTH + ROWS] as number)++;
  }
}

function roleOf(event: string, isPlain: boolean): number {
  if (event === 'tool.before' || (event === 'tool.after' && !isPlain)) return COUNTED;
  return isPlain && !event.startsWith('reins.') ? ROUTINE : NOTABLE;
}
