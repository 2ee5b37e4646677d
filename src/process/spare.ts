import type { OneShot } from './one-shot.ts';

export interface SparePolicy {
  /** Starting a process blocks this one for some milliseconds, so it waits until the caller's answer is out. */
  readonly refillMs: number;
  /** A spare has already loaded its program, so an old one is replaced. */
  readonly idleMs: number;
  /** How often it is replaced while no call comes. */
  readonly renewals: number;
}

const USUAL: SparePolicy = { refillMs: 10, idleMs: 30_000, renewals: 10 };
const MOST_SPARES = 8;

/** Those that hold a process, oldest first. */
const holders = new Set<Spare>();

/** Keeps one process started ahead of the call that will use it. */
export class Spare {
  readonly #start: () => OneShot;
  readonly #policy: SparePolicy;
  #process: OneShot | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(start: () => OneShot, policy = USUAL) {
    this.#start = start;
    this.#policy = policy;
  }

  /** The waiting process, if there is a live one. It is the caller's from then on. */
  take(): OneShot | undefined {
    const waiting = this.#release();
    return waiting?.usable ? waiting : undefined;
  }

  /** Starts a process soon, unless one is waiting. */
  refill(): void {
    if (!this.#process?.usable) this.#renewAfter(this.#policy.refillMs, this.#policy.renewals);
  }

  /** Kills the waiting process, and starts no other until `refill`. */
  async drop(): Promise<void> {
    await this.#release()?.kill();
  }

  #renewAfter(delayMs: number, renewals: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#renew(renewals), delayMs).unref();
  }

  #renew(renewals: number): void {
    void this.drop();
    if (renewals < 0) return;
    const [oldest] = holders;
    if (holders.size >= MOST_SPARES) void oldest?.drop();
    this.#process = this.#start();
    holders.add(this);
    this.#renewAfter(this.#policy.idleMs, renewals - 1);
  }

  #release(): OneShot | undefined {
    const waiting = this.#process;
    this.#process = undefined;
    clearTimeout(this.#timer);
    holders.delete(this);
    return waiting;
  }
}
