// The queue of Agents and policies that need a look. A replica leases a job, so that only one works on it at a time.
import { randomUUID } from 'node:crypto';
import type { Database, Tables } from './database.ts';

export type JobKind = 'agent' | 'policy';

/** `owner` names one lease. `stamp` counts the requests, so that one made during a pass is not lost. */
export type Job = Readonly<Tables['work']>;

export class Work {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async request(kind: JobKind, id: string): Promise<void> {
    const dueAt = Date.now();
    await this.#database
      .insertInto('work')
      .values({ id, kind, dueAt, stamp: 0, failures: 0, owner: '', leaseUntil: 0 })
      .onConflict((clash) => clash.column('id').doUpdateSet((row) => ({ dueAt, stamp: row('work.stamp', '+', 1) })))
      .execute();
  }

  /** Leases up to `most` of the jobs that are due, but none of `busy`. */
  async claim(most: number, leaseMs: number, busy: readonly string[] = []): Promise<Job[]> {
    const now = Date.now();
    const due = await this.#database
      .selectFrom('work')
      .select('id')
      .where('dueAt', '<=', now)
      .where('leaseUntil', '<', now)
      .orderBy('dueAt')
      .limit(most + busy.length)
      .execute();
    const ids = due.map(({ id }) => id).filter((id) => !busy.includes(id));
    const jobs: Job[] = [];
    // One row at a time, so that no two replicas each hold a row that the other waits for.
    for (const id of ids.slice(0, most)) {
      const lease = { owner: randomUUID(), leaseUntil: Date.now() + leaseMs };
      const query = this.#database.updateTable('work').set(lease).where('id', '=', id).where('leaseUntil', '<', now);
      jobs.push(...(await query.returningAll().execute()));
    }
    return jobs;
  }

  /** False if another replica has taken the job over. */
  async renew(job: Job, leaseMs: number): Promise<boolean> {
    const rows = await this.#own(job)
      .set({ leaseUntil: Date.now() + leaseMs })
      .returning('id')
      .execute();
    return rows.length > 0;
  }

  /** Ends the lease. Without `next` the job is done, unless it was requested again meanwhile. */
  async release(job: Job, next?: { readonly afterMs: number; readonly failures: number }): Promise<void> {
    const { id, owner, stamp } = job;
    if (next) {
      const later = { dueAt: Date.now() + next.afterMs, failures: next.failures };
      await this.#own(job).set(later).where('stamp', '=', stamp).execute();
    } else {
      await this.#database
        .deleteFrom('work')
        .where((row) => row.and({ id, owner, stamp }))
        .execute();
    }
    await this.#own(job).set({ owner: '', leaseUntil: 0 }).execute();
  }

  #own({ id, owner }: Job) {
    return this.#database.updateTable('work').where('id', '=', id).where('owner', '=', owner);
  }
}
