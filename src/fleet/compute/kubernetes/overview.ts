// What the cluster runs for every Agent. Two watches keep it, so asking it makes no call.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ComputeOutage } from '../driver.ts';
import type { Client } from './api/client.ts';
import { Mirror } from './api/mirror.ts';
import { LABEL } from './objects/names.ts';
import { type Held, standingOf } from './standing.ts';

const PATIENCE_MS = 90_000;
const LOOK_AGAIN_MS = 1000;

export class Overview {
  readonly #deployments: Mirror<'Deployment'>;
  readonly #pods: Mirror<'Pod'>;
  readonly #namespace: string;
  readonly #report: (failure: unknown) => void;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #closing?: AbortSignal;

  constructor(client: Client, report: (failure: unknown) => void) {
    this.#deployments = new Mirror(client, 'Deployment', LABEL.agent);
    this.#pods = new Mirror(client, 'Pod', LABEL.agent);
    this.#namespace = client.namespace;
    this.#report = report;
  }

  /** It needs `watch` to be running. While the cluster does not answer it throws, and gives nothing stale. */
  of(agent: string): Promise<Held> {
    return this.until(agent, 'list what it runs', (held) => held);
  }

  /** The first truthy result of `look`. `what` is that which the cluster is to do. */
  async until<Result>(agent: string, what: string, look: (held: Held) => Result | false | undefined): Promise<Result> {
    for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await this.#nextChange()) {
      if (this.#fault) throw this.#fault;
      const result = this.#isListed && look(this.#held(agent));
      if (result) return result;
      if (this.#closing?.aborted) throw new ComputeOutage('The control plane is closing.');
    }
    throw new ComputeOutage(`The cluster did not ${what} in time.`);
  }

  async watch(changed: (agentId: string) => Promise<void>, signal: AbortSignal): Promise<void> {
    this.#closing = signal;
    const touched = new Set<string>();
    const told = new Map<string, string>();
    const wake = () => this.#events.emit('change');
    const listener = { changed: (agent: string) => touched.add(agent) && wake(), report: this.#report };
    const mirrors = [this.#deployments, this.#pods].map((mirror) => mirror.run(listener, signal));
    signal.addEventListener('abort', wake);
    while (!signal.aborted) {
      for (const agent of this.#isListed ? [...touched] : []) {
        touched.delete(agent);
        const held = this.#held(agent);
        const status = this.#fault ? 'unknown' : JSON.stringify(standingOf(held, this.#namespace));
        try {
          if (told.get(agent) !== status) await changed(agent);
          if (held.deployments.length) told.set(agent, status);
          else told.delete(agent);
        } catch {
          // The store is down, which its own users report.
          touched.add(agent);
          await sleep(LOOK_AGAIN_MS);
          break;
        }
      }
      if (!signal.aborted && !(this.#isListed && touched.size)) await this.#nextChange();
    }
    await Promise.all(mirrors);
  }

  get #isListed(): boolean {
    return this.#deployments.isListed && this.#pods.isListed;
  }

  get #fault(): unknown {
    return this.#deployments.fault ?? this.#pods.fault;
  }

  #held(agent: string): Held {
    return { deployments: this.#deployments.of(agent), pods: this.#pods.of(agent) };
  }

  async #nextChange(): Promise<void> {
    await once(this.#events, 'change', { signal: AbortSignal.timeout(LOOK_AGAIN_MS) }).catch(() => {});
  }
}
