// An Agent's containers. Each call is safe to repeat.
import { Header } from 'tar';
import { type Bundle, CONTAINER, filesOf } from '../../runtime/launch.ts';
import { ComputeFailure } from '../driver.ts';
import { ANSWER_WITHIN_MS, outputOf, textIn } from './attached.ts';
import { type Client, EngineError, unless } from './client.ts';
import { containerSpec, type Wanted } from './container-spec.ts';
import { filtersOf, type Labelled, nameOf, type Owner, ownerOf } from './names.ts';
import type { DockerSettings } from './settings.ts';

export interface Container extends Owner {
  readonly id: string;
  readonly state: 'created' | 'running' | 'paused' | 'restarting' | 'removing' | 'exited' | 'dead';
}

export interface Inspected {
  readonly RestartCount: number;
  readonly State: {
    readonly Status: Container['state'];
    readonly ExitCode: number;
    readonly OOMKilled: boolean;
    readonly Health?: { readonly Status: string };
  };
}

const BLOCK_BYTES = 512;

export const isUp = (state?: Container['state']) => state === 'running' || state === 'restarting' || state === 'paused';

export const unfitImage = () =>
  new ComputeFailure('RUNTIME_NOT_INSTALLED', 'Reins does not run in docker.image. Build it from deploy/Dockerfile.');

export class Containers {
  readonly #client: Client;
  readonly #settings: DockerSettings;

  constructor(client: Client, settings: DockerSettings) {
    this.#client = client;
    this.#settings = settings;
  }

  async list(owner: Owner): Promise<Container[]> {
    type Listed = Labelled & { Id: string; State: Container['state'] };
    const query = { all: 1, filters: filtersOf(owner) };
    const listed = await this.#client.call<Listed[]>('GET /containers/json', { query });
    return listed.map((each) => ({ ...ownerOf(each), id: each.Id, state: each.State }));
  }

  inspect(id: string): Promise<Inspected | undefined> {
    return this.#client.call<Inspected>(`GET /containers/${id}/json`).catch(unless(404));
  }

  /** Gives its id. The Engine names one that answers a question, since there may be several. */
  async create(wanted: Wanted): Promise<string> {
    const query = { name: wanted.owner.use === 'ask' ? '' : nameOf(wanted.owner) };
    const body = containerSpec(wanted, this.#settings);
    const made = await this.#client
      .call<{ Id: string }>('POST /containers/create', { query, body })
      .catch((failure) => {
        if (!(failure instanceof EngineError && failure.status === 400 && /cpu|memory/i.test(failure.message)))
          throw failure;
        throw new ComputeFailure('LIMITS_REFUSED', "The Engine's machine cannot give what docker.limits asks for.");
      });
    return made.Id;
  }

  /** One that cannot be started is removed, so that the next attempt begins afresh. */
  async start(id: string, bundle?: Bundle): Promise<void> {
    try {
      const query = { path: CONTAINER.bundle };
      if (bundle) await this.#client.call(`PUT /containers/${id}/archive`, { query, body: tarOf(filesOf(bundle)) });
      await this.#client.call(`POST /containers/${id}/start`);
    } catch (failure) {
      if (!(failure instanceof EngineError)) throw failure;
      await this.remove([{ id }]);
      throw /executable file not found/.test(failure.message) ? unfitImage() : failure;
    }
  }

  /** Runs a container that reads `input`, prints, and removes itself. */
  async run(wanted: Wanted, input: string): Promise<string> {
    const id = await this.create(wanted);
    const sent = { query: { stream: 1, stdin: 1, stdout: 1 }, patienceMs: ANSWER_WITHIN_MS };
    try {
      const attached = await this.#client.attach(`POST /containers/${id}/attach`, sent);
      return (await Promise.all([outputOf(attached, input), this.start(id)]).finally(() => attached.destroy()))[0];
    } finally {
      await this.remove([{ id }]);
    }
  }

  async lastLines(id: string): Promise<string> {
    return textIn(await this.#client.read(`GET /containers/${id}/logs`, { query: { stdout: 1, stderr: 1, tail: 20 } }));
  }

  async stop(containers: readonly Container[]): Promise<void> {
    const stop = ({ id }: Container) => this.#client.call(`POST /containers/${id}/stop`).catch(unless(404));
    await Promise.all(containers.filter(({ state }) => isUp(state)).map(stop));
  }

  /** Answers once they are gone, with their bundles. */
  async remove(containers: readonly Pick<Container, 'id'>[]): Promise<void> {
    const remove = ({ id }: Pick<Container, 'id'>) =>
      this.#client.call(`DELETE /containers/${id}`, { query: { force: 1, v: 1 } }).catch((failure) => {
        if (!(failure instanceof EngineError && /already in progress/.test(failure.message))) throw failure;
        return this.#client.call(`POST /containers/${id}/wait`, { query: { condition: 'removed' } });
      });
    await Promise.all(containers.map((each) => remove(each).catch(unless(404))));
  }
}

function tarOf(files: Record<string, string>): Buffer {
  const entries = Object.entries(files).flatMap(([path, text]) => {
    const [header, content] = [Buffer.alloc(BLOCK_BYTES), Buffer.from(text)];
    new Header({ path, type: 'File', mode: 0o444, uid: 0, gid: 0, size: content.length, mtime: new Date() }).encode(
      header,
    );
    return [header, content, Buffer.alloc((BLOCK_BYTES - (content.length % BLOCK_BYTES)) % BLOCK_BYTES)];
  });
  return Buffer.concat([...entries, Buffer.alloc(2 * BLOCK_BYTES)]);
}
