import { setTimeout as sleep } from 'node:timers/promises';
import type { Plane } from '../plane.ts';
import type { Job } from '../store/work.ts';
import { reconcileAgent } from './agent.ts';
import type { Pass, Timing } from './pass.ts';
import { reconcileRollout } from './rollout.ts';

const MOST_AT_ONCE = 8;
const LONGEST_BACKOFF_MS = 30_000;

export const USUAL_TIMING: Timing = { readyWithinMs: 240_000, pollMs: 250, leaseMs: 10_000 };

/** Works through the queue, beside any other replicas. */
export class Reconciler {
  readonly #plane: Plane;
  readonly #timing: Timing;
  readonly #running = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();
  readonly #loops: Promise<unknown>;
  #nap = new AbortController();

  constructor(plane: Plane, timing: Timing) {
    this.#plane = plane;
    this.#timing = timing;
    const changed = (id: string) => plane.store.work.request('agent', id).then(() => this.wake());
    this.#loops = Promise.all([this.#claimJobs(), plane.driver.watch(changed, this.#closing.signal)]);
  }

  /** Looks at the queue now, not at the next poll. */
  wake(): void {
    this.#nap.abort();
  }

  /** Lets the passes under way finish. The Agents keep running. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.wake();
    await this.#loops;
    await Promise.all(this.#running.values());
  }

  async #claimJobs(): Promise<void> {
    const { store, report } = this.#plane;
    const { pollMs, leaseMs } = this.#timing;
    for (let failures = 0; !this.#closing.signal.aborted; ) {
      this.#nap = new AbortController();
      try {
        const busy = [...this.#running.keys()];
        for (const job of await store.work.claim(MOST_AT_ONCE - busy.length, leaseMs, busy)) {
          const finish = () => {
            this.#running.delete(job.id);
            this.wake();
          };
          this.#running.set(job.id, this.#work(job).catch(report).finally(finish));
        }
        failures = 0;
      } catch (failure) {
        report(failure);
        failures++;
      }
      await sleep(this.#backoff(failures) || pollMs, undefined, { signal: this.#nap.signal }).catch(() => {});
      // SQLite answers at once, so without this a long queue would keep requests waiting.
      await new Promise(setImmediate);
    }
  }

  async #work(job: Job): Promise<void> {
    const { store, report } = this.#plane;
    const { leaseMs } = this.#timing;
    const change: Pass['change'] = (make) =>
      store.change(async (tx) => {
        if (!(await tx.work.renew(job, leaseMs))) throw new Error('Another replica has taken this job over.');
        return make(tx);
      });
    const renewal = setInterval(() => store.work.renew(job, leaseMs).catch(report), leaseMs / 3);
    const reconcile = job.kind === 'agent' ? reconcileAgent : reconcileRollout;
    const next = await reconcile({ ...this.#plane, timing: this.#timing, change }, job.id).then(
      (afterMs) => (afterMs === undefined ? undefined : { afterMs, failures: 0 }),
      (failure) => {
        report(failure);
        return { afterMs: this.#backoff(job.failures + 1), failures: job.failures + 1 };
      },
    );
    clearInterval(renewal);
    await store.work.release(job, next);
  }

  #backoff(failures: number): number {
    return failures && Math.min(this.#timing.pollMs * 2 ** failures, LONGEST_BACKOFF_MS);
  }
}
