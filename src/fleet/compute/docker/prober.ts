import type { Observed } from '../driver.ts';
import { exec } from './attached.ts';
import { type Client, EngineError } from './client.ts';
import { PROBE } from './container-spec.ts';

/** As a multiple of the time that the probe took. */
const REST = 8;
const LONGEST_REST_MS = 8000;

/** Asks keepers whether they serve. One that does not is left to start for a while, since a probe uses its CPU. */
export class Prober {
  readonly #client: Client;
  readonly #resting = new Set<string>();

  constructor(client: Client) {
    this.#client = client;
  }

  async probe(container: string): Promise<Partial<Observed>> {
    if (this.#resting.has(container)) return {};
    const began = performance.now();
    const observed = await this.#ask(container);
    if (observed.state === 'ready') return observed;
    this.#resting.add(container);
    const restMs = Math.min(REST * (performance.now() - began), LONGEST_REST_MS);
    setTimeout(() => this.#resting.delete(container), restMs).unref();
    return observed;
  }

  /** Nothing, before the keeper listens and while the container ends. */
  async #ask(container: string): Promise<Partial<Observed>> {
    try {
      return JSON.parse(await exec(this.#client, container, PROBE)) ?? {};
    } catch (failure) {
      if (failure instanceof SyntaxError || failure instanceof EngineError) return {};
      throw failure;
    }
  }
}
