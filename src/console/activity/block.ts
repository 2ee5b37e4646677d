// Audit rows in the form in which they are counted. A row's shape is all that it can be filtered by but its session,
// so there are few shapes. Within a block, rows of one shape and session are one kind, and are counted together.
import type { AuditRow } from '../../audit/record.ts';
import type { Outcome } from '../vocabulary.ts';

export const KIND_FIELDS = ['session', 'agent', 'project', 'tool', 'rule', 'event', 'verdict', 'failure'] as const;
export const BLOCK_ROWS = 1024;

/** Rows as columns, oldest first. Each of `kinds` is the JSON list of a row's KIND_FIELDS. */
export interface Columns {
  readonly ids: readonly number[];
  readonly times: readonly number[];
  readonly micros: readonly number[];
  readonly kinds: readonly string[];
}

/** `routine` only says that all went on as usual. `notable` is worth listing, though it is not about a tool. */
export type Role = 'routine' | 'notable' | 'counted';

export interface Shape extends Pick<AuditRow, 'agent' | 'project' | 'tool' | 'rule'> {
  readonly event: string | null;
  readonly outcome: Outcome;
  readonly role: Role;
}

/** Gives each distinct value a number. */
export class Numbered<Value> {
  /** By number, with the id of the newest row that has it. */
  readonly entries: { readonly value: Value; lastSeen: number }[] = [];
  readonly #numbers = new Map<string | null, number>();

  numberOf(key: string | null): number | undefined {
    return this.#numbers.get(key);
  }

  add(key: string | null, seenAt: number, make: () => Value): number {
    const number = this.#numbers.get(key) ?? this.entries.length;
    const entry = this.entries[number];
    if (entry) entry.lastSeen = Math.max(entry.lastSeen, seenAt);
    else this.#numbers.set(key, this.entries.push({ value: make(), lastSeen: seenAt }) - 1);
    return number;
  }
}

export class Block {
  readonly ids: Float64Array;
  readonly times: Float64Array;
  readonly micros: Float64Array;
  /** For each row, the one of its kind before it, or -1. A rare kind is thus found without reading the others. */
  readonly rowBefore: Int16Array;
  /** These four are for each kind. */
  readonly newestOf: Int16Array;
  readonly shapeOf: Int32Array;
  readonly sessionOf: Int32Array;
  readonly rowsOf: Int32Array;
  readonly firstId: number;
  readonly lastId: number;
  readonly earliest: number;
  readonly latest: number;

  /** It takes at least one row, and at most BLOCK_ROWS. */
  constructor({ ids, times, micros, kinds }: Columns, shapes: Numbered<Shape>, sessions: Numbered<string | null>) {
    this.ids = new Float64Array(ids);
    this.times = new Float64Array(times);
    this.micros = new Float64Array(micros);
    this.firstId = ids[0] ?? 0;
    this.lastId = ids.at(-1) ?? 0;
    this.earliest = Math.min(...times);
    this.latest = Math.max(...times);

    const own = new Numbered<string>();
    const kindOf = kinds.map((kind, row) => own.add(kind, ids[row] ?? 0, () => kind));
    this.rowBefore = new Int16Array(kinds.length);
    this.newestOf = new Int16Array(own.entries.length).fill(-1);
    this.shapeOf = new Int32Array(own.entries.length);
    this.sessionOf = new Int32Array(own.entries.length);
    this.rowsOf = new Int32Array(own.entries.length);
    own.entries.forEach(({ value, lastSeen }, kind) => {
      const [session = null, ...rest]: (string | null)[] = JSON.parse(value);
      this.shapeOf[kind] = shapes.add(JSON.stringify(rest), lastSeen, () => shapeFrom(rest));
      this.sessionOf[kind] = sessions.add(session, lastSeen, () => session);
    });
    kindOf.forEach((kind, row) => {
      this.rowBefore[row] = this.newestOf[kind] as number;
      this.newestOf[kind] = row;
      (this.rowsOf[kind] as number)++;
    });
  }
}

function shapeFrom(values: readonly (string | null)[]): Shape {
  const [agent = null, project = null, tool = null, rule = null, event = null, verdict, failure] = values;
  const outcome = (failure ? 'failed' : verdict) as Outcome;
  return { agent, project, tool, rule, event, outcome, role: roleOf(event, outcome === 'allowed' && !rule) };
}

function roleOf(event: string | null, isPlain: boolean): Role {
  if (event === 'tool.before' || (event === 'tool.after' && !isPlain)) return 'counted';
  return isPlain && !event?.startsWith('reins.') ? 'routine' : 'notable';
}
