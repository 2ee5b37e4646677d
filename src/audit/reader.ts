import type Database from 'libsql';
import { type AuditDatabase, openDatabase, unusableStore } from './database.ts';
import { type AuditRow, follows, type Link, PRUNE_EVENT, type StoredValue } from './record.ts';

const MATCHED_FIELDS = ['id', 'agent', 'project', 'session', 'event', 'tool', 'verdict', 'rule'] as const;

export type AuditFilter = Partial<Pick<AuditRow, (typeof MATCHED_FIELDS)[number]>> & {
  /** Milliseconds since 1970. */
  readonly since?: number;
  /** Only rows in which a step failed. */
  readonly failed?: boolean;
};

export type Verification = {
  readonly rows: number;
  /** How many rows retention took from the start. Absent if none. */
  readonly removed?: number;
} & ({ readonly ok: true; readonly head: string } | { readonly ok: false; readonly brokenAt: number });

const PAGE_ROWS = 500;

export class AuditReader {
  readonly #stateDir: string;
  readonly #database: AuditDatabase;
  readonly #statements = new Map<string, Database.Statement<unknown[]>>();

  constructor(stateDir: string, database: AuditDatabase = openDatabase(stateDir)) {
    this.#stateDir = stateDir;
    this.#database = database;
  }

  /** The matching rows after row `afterId`, oldest first, read a page at a time. */
  *rows(filter: AuditFilter, afterId = 0): Generator<AuditRow> {
    for (let cursor = afterId; ; ) {
      const page = this.#select(filter, `AND id > ? ORDER BY id LIMIT ${PAGE_ROWS}`, cursor);
      yield* page;
      const last = page.at(-1);
      if (!last || page.length < PAGE_ROWS) return;
      cursor = last.id;
    }
  }

  /** The id after which the newest `count` matching rows stand. */
  idBeforeNewest(filter: AuditFilter, count: number): number {
    return this.#select(filter, 'ORDER BY id DESC LIMIT 1 OFFSET ?', count)[0]?.id ?? 0;
  }

  /** What the first row follows: the last one that retention removed, or the start of the chain. */
  start(): Link {
    return this.query<Link>('SELECT removed_id AS id, removed_hash AS hash FROM retention')[0] ?? { id: 0, hash: '' };
  }

  /** Finds any row that was changed, removed or inserted. Only a `head` kept elsewhere shows that the end was cut off. */
  verify(): Verification {
    // One snapshot, since retention may be at work.
    return this.#database.transaction((): Verification => {
      const start = this.start();
      const removed = start.id || undefined;
      let head = start;
      let announced = 0;
      // From before any id, so that no row can hide below the start.
      for (const row of this.rows({}, Number.MIN_SAFE_INTEGER)) {
        if (!follows(row, head)) return { ok: false, rows: head.id - start.id, removed, brokenAt: head.id + 1 };
        if (row.event === PRUNE_EVENT) announced = Math.max(announced, Number(row.call));
        head = row;
      }
      if (announced < start.id) return { ok: false, rows: 0, brokenAt: announced + 1 };
      return { ok: true, rows: head.id - start.id, removed, head: head.hash };
    })();
  }

  /** Runs a statement that reads. Throws a Refusal if the store cannot be read. */
  query<Row>(sql: string, ...values: StoredValue[]): Row[] {
    try {
      const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
      this.#statements.set(sql, statement);
      return statement.all(values) as Row[];
    } catch (failure) {
      throw unusableStore(this.#stateDir, failure);
    }
  }

  close(): void {
    this.#database.close();
  }

  #select(filter: AuditFilter, tail: string, tailValue: number): AuditRow[] {
    const fields = MATCHED_FIELDS.filter((field) => filter[field] !== undefined);
    const conditions = ['time >= ?', ...fields.map((field) => `${field} = ?`)];
    if (filter.failed) conditions.push('failure IS NOT NULL');
    const values = [filter.since ?? Number.MIN_SAFE_INTEGER, ...fields.map((field) => filter[field] ?? null)];
    return this.query(`SELECT * FROM audit WHERE ${conditions.join(' AND ')} ${tail}`, ...values, tailValue);
  }
}
