// How long rows are kept. Only the start of the chain is ever removed, and a row in the chain says so first.
import { setImmediate as breathe } from 'node:timers/promises';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { DAY_MS } from '../engine/time.ts';
import { type AuditDatabase, openDatabase, unusableStore } from './database.ts';
import { AuditReader } from './reader.ts';
import { follows, type Link, PRUNE_EVENT } from './record.ts';
import { AuditWriter } from './writer.ts';

/** Hooks wait for at most this many rows to be checked or removed. */
const ROWS_AT_A_TIME = 500;

export class Retention {
  readonly #stateDir: string;
  readonly #database: AuditDatabase;
  readonly #reader: AuditReader;
  readonly #writer: AuditWriter;

  constructor(stateDir: string) {
    this.#stateDir = stateDir;
    this.#database = openDatabase(stateDir);
    this.#reader = new AuditReader(stateDir, this.#database);
    this.#writer = new AuditWriter(stateDir, this.#database);
  }

  /** Infinity, unless a person has set it. */
  get days(): number {
    const [setting] = this.#reader.query<{ keep_days: number | null }>('SELECT keep_days FROM retention');
    return setting?.keep_days ?? Number.POSITIVE_INFINITY;
  }

  keepFor(days: number): void {
    const limit = Number.isFinite(days) ? days : null;
    this.#change(() => {
      this.#writer.append({
        event: 'reins.retain',
        verdict: 'allowed',
        rule: limit ? `keep.${limit}d` : 'keep.forever',
      });
      this.#database.prepare('UPDATE retention SET keep_days = ?').run([limit]);
    });
  }

  /**
   * Removes the rows of each whole UTC day that has passed the limit, and gives their number. If they do not verify
   * it throws a Refusal and removes none, so that a changed row cannot be made to look expired.
   */
  async prune(now = Date.now()): Promise<number> {
    const { days } = this;
    if (!Number.isFinite(days)) return 0;
    const stops = await this.#expired((Math.floor(now / DAY_MS) - days) * DAY_MS);
    const last = stops.at(-1);
    if (!last) return 0;
    this.#writer.append({ event: PRUNE_EVENT, verdict: 'allowed', call: String(last.id), revision: last.hash });
    const remove = this.#database.prepare('DELETE FROM audit WHERE id <= ?');
    const move = this.#database.prepare('UPDATE retention SET removed_id = ?, removed_hash = ? WHERE removed_id < ?');
    let removed = 0;
    for (const { id, hash } of stops) {
      this.#change(() => {
        removed += remove.run([id]).changes;
        move.run([id, hash, id]);
      });
      await breathe();
    }
    return removed;
  }

  close(): void {
    this.#database.close();
  }

  /** The expired rows, as the last of each batch. */
  async #expired(cutoff: number): Promise<Link[]> {
    const start = this.#reader.start();
    const stops: Link[] = [];
    let last = start;
    for (const row of this.#reader.rows({}, start.id)) {
      if (row.time >= cutoff) break;
      if (!follows(row, last)) {
        const isAnotherAtWork = this.#reader.start().id !== start.id;
        if (isAnotherAtWork) return [];
        const message = `The audit's chain breaks at row ${last.id + 1}, so no old row is removed.`;
        throw new Refusal(error('audit_broken', message, { remedy: 'Run `reins audit verify`.' }));
      }
      last = { id: row.id, hash: row.hash };
      if (row.id % ROWS_AT_A_TIME > 0) continue;
      stops.push(last);
      await breathe();
    }
    return last === start ? [] : [...stops, last];
  }

  #change(work: () => void): void {
    try {
      this.#database.transaction(work).immediate();
    } catch (failure) {
      throw failure instanceof Refusal ? failure : unusableStore(this.#stateDir, failure);
    }
  }
}
