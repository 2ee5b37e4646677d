import { setTimeout as sleep } from 'node:timers/promises';
import { ComputeFailure, ComputeOutage } from '../driver.ts';
import { type Client, EngineError, unless } from './client.ts';

const WAIT_MS = 5000;
/** The Engine is silent while it unpacks a layer. */
const PULL_PATIENCE_MS = 600_000;

/** The agent image. It is pulled only if the Engine lacks it. */
export class Image {
  readonly #client: Client;
  readonly #name: string;
  readonly #report: (failure: unknown) => void;
  readonly #closing = new AbortController();
  #pulling?: Promise<true>;

  constructor(client: Client, name: string, report: (failure: unknown) => void) {
    this.#client = client;
    // With no tag, a pull would bring every one.
    this.#name = /[:@][^/]+$/.test(name) ? name : `${name}:latest`;
    this.#report = report;
  }

  /** False while a pull goes on. */
  async isPresent(): Promise<boolean> {
    if (await this.#client.call<object>(`GET /images/${this.#name}/json`).catch(unless(400, 404))) return true;
    this.#pulling ??= this.#pull().finally(() => {
      this.#pulling = undefined;
    });
    return Promise.race([this.#pulling, sleep(WAIT_MS, false, { ref: false })]);
  }

  /** A pull would keep the process from ending. */
  close(): void {
    this.#closing.abort();
  }

  async #pull(): Promise<true> {
    const sent = { query: { fromImage: this.#name }, patienceMs: PULL_PATIENCE_MS, signal: this.#closing.signal };
    try {
      const steps = await this.#client.stream<{ errorDetail?: { message: string } }>('POST /images/create', sent);
      for await (const { errorDetail } of steps) if (errorDetail) throw new EngineError(500, errorDetail.message);
      return true;
    } catch (failure) {
      if (!(failure instanceof EngineError)) throw failure;
      this.#report(failure);
      throw pullFailure(failure);
    }
  }
}

function pullFailure({ status, message }: EngineError): Error {
  // With the containerd image store, the Engine passes on only the registry's own words.
  if (/toomanyrequests|too many requests|rate limit/i.test(message))
    return new ComputeOutage("The image's registry is throttling.");
  const isDenied = status < 500 || /unauthorized|denied|not found|manifest unknown|no basic auth/i.test(message);
  const other = isDenied
    ? 'its registry does not have it, or wants a login. Build it, or `docker pull` it'
    : "the pull failed. The control plane's log says why";
  const cause = /no matching manifest/.test(message) ? "its registry has none for the Engine's platform" : other;
  return new ComputeFailure('IMAGE_UNAVAILABLE', `The Engine lacks docker.image, and ${cause}.`);
}
