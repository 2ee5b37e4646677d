// Keeps one connection to a host, for all its Agents.
import { setTimeout as sleep } from 'node:timers/promises';
import { ComputeFailure, ComputeOutage } from '../driver.ts';
import { type Connection, connect, type Dialing } from './connection.ts';

const FIRST_RETRY_MS = 500;
/** A host may lock out those whose logins keep failing. */
const LONGEST_RETRY_MS = { outage: 30_000, refusal: 300_000 };
/** After a connection this long, the next retry is quick again. */
const STABLE_MS = 10_000;

export class Link {
  readonly #host: string;
  readonly #dialing: Dialing;
  /** Those that the present connection has named. Its loss changes what is known of each. */
  readonly #agents = new Set<string>();
  #attempt?: Promise<Connection>;
  /** Why the attempt is over. It is the answer to every call until `retryAt`. */
  #down?: { readonly failure: unknown; readonly retryAt: number };
  #failures = 0;
  #users = 0;
  #unused = new AbortController();

  constructor(host: string, dialing: Dialing) {
    this.#host = host;
    const changed = (agentId: string) => {
      this.#agents.add(agentId);
      return dialing.changed(agentId);
    };
    this.#dialing = { ...dialing, changed };
  }

  /** The connection lasts for as long as anyone uses it. */
  async use<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    this.#users++;
    try {
      return await work(await this.#connected());
    } finally {
      this.#release();
    }
  }

  /** Someone may have mended what was refused, so the next call need not wait to find out. */
  forgetRefusal(): void {
    if (this.#down?.failure instanceof ComputeFailure) this.#down = undefined;
  }

  /** Connects, and again after each loss, until `signal` is aborted. */
  async hold(signal: AbortSignal): Promise<void> {
    const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
    this.#users++;
    while (!signal.aborted) {
      const lost = this.#connected().then(({ closed }) => closed);
      await Promise.race([lost.catch(() => {}), aborted]);
      // In short steps, since a deploy may connect sooner.
      while (this.#isResting && !signal.aborted) await sleep(FIRST_RETRY_MS, undefined, { signal }).catch(() => {});
    }
    this.#release();
  }

  get #isResting(): boolean {
    return Date.now() < (this.#down?.retryAt ?? 0);
  }

  #connected(): Promise<Connection> {
    if (this.#isResting) return Promise.reject(this.#down?.failure);
    this.#attempt ??= this.#dial(this.#unused.signal);
    return this.#attempt;
  }

  async #dial(unused: AbortSignal): Promise<Connection> {
    const end = (failure: unknown) => {
      if (unused.aborted) return;
      const longest = LONGEST_RETRY_MS[failure instanceof ComputeFailure ? 'refusal' : 'outage'];
      this.#down = { failure, retryAt: Date.now() + Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, longest) };
      this.#attempt = undefined;
      const { message, cause } = failure as Error;
      this.#dialing.report(new Error(cause ? `${message}\n${cause}` : message));
      for (const id of [...this.#agents]) this.#dialing.changed(id).catch(this.#dialing.report);
      this.#agents.clear();
    };
    const connection = await connect(this.#host, this.#dialing, unused).catch((failure) => {
      end(failure);
      throw failure;
    });
    const since = Date.now();
    unused.addEventListener('abort', connection.close);
    void connection.closed.then(() => {
      unused.removeEventListener('abort', connection.close);
      if (Date.now() - since > STABLE_MS) this.#failures = 0;
      end(new ComputeOutage(`The connection to ${this.#host} was lost.`));
    });
    return connection;
  }

  #release(): void {
    if (--this.#users > 0) return;
    this.#unused.abort();
    this.#unused = new AbortController();
    this.#attempt = undefined;
  }
}
