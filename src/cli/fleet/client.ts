import { existsSync, readFileSync } from 'node:fs';
import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { ApiFailure } from '../../fleet/api/failure.ts';
import { dataFolder } from '../../fleet/data-folder.ts';
import { allPages, type Get } from '../../fleet/rest.ts';
import type { JsonOption } from '../context.ts';

export interface ClientOptions extends JsonOption {
  readonly url?: string;
  readonly data?: string;
  readonly namespace?: string;
}

export interface Named {
  readonly id: string;
  readonly name?: string;
}

interface Reply<Data> {
  readonly data: Data;
  readonly meta: { readonly next?: string };
  readonly error?: ReturnType<ApiFailure['toJSON']>;
}

const PATIENCE_MS = 120_000;

const refusal = (code: string, message: string, remedy?: string) => new Refusal(error(code, message, { remedy }));

export class FleetClient {
  readonly #url: string;
  readonly #key: string;
  readonly #namespace: string | undefined;

  constructor({ url, data, namespace }: ClientOptions) {
    const folder = dataFolder(data, process.env);
    const saved = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');
    this.#namespace = namespace;
    this.#url = (url || process.env.REINS_URL || saved(folder.url)).replace(/\/+$/, '');
    if (!/^https?:\/\//.test(this.#url)) {
      throw refusal(
        'no_control_plane',
        'No control plane is known.',
        'Run `reins fleet serve`, or give its http(s) URL in --url.',
      );
    }
    // The saved key goes only to the control plane that saved it.
    this.#key = process.env.REINS_API_KEY?.trim() || (this.#url === saved(folder.url) ? saved(folder.apiKey) : '');
    if (!this.#key) throw refusal('no_key', 'There is no key for this control plane.', 'Set REINS_API_KEY.');
  }

  /** Throws a Refusal with each fault that the control plane found. */
  async call<Data>(method: string, path: string, body?: object): Promise<Data> {
    return (await this.#send<Data>(method, path, body)).data;
  }

  readonly get: Get = (path) => this.#send('GET', path);

  all<Item>(path: string): Promise<Item[]> {
    return allPages(this.get, path);
  }

  /** The one in a list that has this name or id. */
  async find<Item extends Named>(list: string, name: string): Promise<Item> {
    const isKeys = list === '/keys';
    const byName = isKeys ? [] : await this.call<Item[]>('GET', `${list}?${new URLSearchParams({ name })}`);
    const others = async () => (isKeys || /^[a-z]+_[0-9a-f-]{36}$/.test(name) ? this.all<Item>(list) : []);
    const found = byName.length ? byName : (await others()).filter((item) => [item.id, item.name].includes(name));
    if (found.length > 1) throw refusal('ambiguous', 'Several have that name.', 'Give the id.');
    if (found[0]) return found[0];
    const kind = list.split('/').at(-1);
    throw refusal('not_found', `None of the ${kind} has that name.`, `\`reins fleet get ${kind}\` lists them.`);
  }

  /** The chosen one, or the only one. */
  async namespace(): Promise<Named> {
    if (this.#namespace !== undefined) return this.find('/namespaces', this.#namespace);
    const [only, another] = await this.call<Named[]>('GET', '/namespaces?limit=2');
    if (only && !another) return only;
    throw only
      ? refusal('namespace_needed', 'There are several Namespaces.', 'Choose one with --namespace.')
      : refusal('no_namespace', 'There is no Namespace yet.', 'Make one with `reins fleet apply`.');
  }

  async listPath(kind: string): Promise<string> {
    return `${['namespaces', 'keys'].includes(kind) ? '' : `/namespaces/${(await this.namespace()).id}`}/${kind}`;
  }

  async pathOf(kind: string, name: string): Promise<string> {
    const list = await this.listPath(kind);
    return `${list}/${(await this.find(list, name)).id}`;
  }

  async #send<Data>(method: string, path: string, body?: object): Promise<Reply<Data>> {
    let reply: Reply<Data>;
    try {
      const response = await fetch(this.#url + path, {
        method,
        headers: { 'x-api-key': this.#key, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
        redirect: 'error',
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      reply = (response.status === 204 ? { meta: {} } : await response.json()) as Reply<Data>;
      if (!reply.meta) throw new Error('Something else answered.');
    } catch {
      throw refusal(
        'unreachable',
        'The control plane does not answer.',
        'Check that `reins fleet serve` runs, and --url.',
      );
    }
    if (!reply.error) return reply;
    const { code, message, details = [{ message, line: undefined }] } = reply.error;
    const told = ({ message, line }: { message: string; line?: number }): Diagnostic =>
      error(code.toLowerCase(), line ? `${message} (line ${line})` : message);
    throw new Refusal(...details.map(told));
  }
}
