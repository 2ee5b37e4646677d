import { type AuditDatabase, openDatabase, unusableStore } from './database.ts';
import { type AuditRow, CHAIN_START, chainHash, ENTRY_FIELDS, type StoredValue } from './record.ts';

const MATCHED_FIELDS = ['id', 'agent', 'project', 'session', 'event', 'tool', 'verdict', 'rule'] as const;

export type AuditFilter = Partial<Pick<AuditRow, (typeof MATCHED_FIELDS)[number]>> & {
  /** Milliseconds since 1970. */
  readonly since?: number;
  /** Only rows in which a step failed. */
  readonly failed?: boolean;
};

export type Verification =
  | { readonly ok: true; readonly rows: number; readonly head: string }
  | { readonly ok: false; readonly rows: number; readonly brokenAt: number };

const PAGE_ROWS = 2000;

export class AuditReader {
  readonly #stateDir: string;
  readonly #database: AuditDatabase;

  constructor(stateDir: string) {
    this.#stateDir = stateDir;
    this.#database = openDatabase(stateDir);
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

  /** Finds any row that was changed, removed or inserted. Only a `head` kept elsewhere shows that the end was cut off. */
  verify(): Verification {
    let head = CHAIN_START;
    let rows = 0;
    for (const row of this.rows({})) {
      const values = ENTRY_FIELDS.map((field) => row[field]);
      if (row.hash !== chainHash(head, rows + 1, values) || row.id !== rows + 1) {
        return { ok: false, rows, brokenAt: rows + 1 };
      }
      head = row.hash;
      rows++;
    }
    return { ok: true, rows, head };
  }

  close(): void {
    this.#database.close();
  }

  #select(filter: AuditFilter, tail: string, tailValue: number): AuditRow[] {
    const fields = MATCHED_FIELDS.filter((field) => filter[field] !== undefined);
    const conditions = ['time >= ?', ...fields.map((field) => `${field} = ?`)];
    if (filter.failed) conditions.push('failure IS NOT NULL');
    const values: StoredValue[] = [filter.since ?? 0, ...fields.map((field) => filter[field] ?? null), tailValue];
    try {
      return this.#database
        .prepare(`SELECT * FROM audit WHERE ${conditions.join(' AND ')} ${tail}`)
        .all(values) as AuditRow[];
    } catch (failure) {
      throw unusableStore(this.#stateDir, failure);
    }
  }
}
