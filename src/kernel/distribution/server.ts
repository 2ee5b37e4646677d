import { setTimeout as sleep } from 'node:timers/promises';
import { isSecure } from '../../config/agent/user-config.ts';
import type { Variables } from '../../config/places.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { fetchByProxy } from '../proxy.ts';

const MOST_REDIRECTS = 10;
const MOST_ATTEMPTS = 3;
const LONGEST_WAIT_S = 60;
const LONGEST_SILENCE_MS = 30_000;
const MOST_TEXT_BYTES = 32 << 20;

export interface ServerSettings {
  readonly url: string;
  /** The variable that holds, or would hold, its token. */
  readonly tokenVariable?: string;
  readonly token?: string;
  /** For the proxy that it may name. */
  readonly env: Variables;
  /** Told of a wait, so that it is not taken for a hang. */
  notify(line: string): void;
}

export const failure = (code: string, message: string, remedy?: string) =>
  new Refusal(error(code, message, { remedy }));

/** A forge's API or a mirror. Its token goes to its own origin only, wherever a link or a redirect leads. */
export class Server {
  readonly #base: URL;
  readonly #settings: ServerSettings;
  readonly #token: string | undefined;
  #byProxy: typeof fetch | undefined;

  constructor(settings: ServerSettings) {
    this.#base = new URL(settings.url.replace(/\/*$/, '/'));
    this.#settings = settings;
    this.#token = settings.token?.trim() || undefined;
    // Otherwise `fetch` would quote it in its own error.
    if (this.#token && !/^[ -~]+$/.test(this.#token)) {
      throw failure('invalid_token', `${settings.tokenVariable} holds a character that no token has.`);
    }
  }

  get hasToken(): boolean {
    return this.#token !== undefined;
  }

  /** `address` is absolute, or starts at the server's own. Throws a Refusal. */
  async text(address: string, accept: string): Promise<{ text: string; headers: Headers }> {
    const chunks: Uint8Array[] = [];
    const headers = await this.download(address, accept, MOST_TEXT_BYTES, (chunk) => chunks.push(chunk));
    return { text: new TextDecoder().decode(Buffer.concat(chunks)), headers };
  }

  async download(
    address: string,
    accept: string,
    mostBytes: number,
    take: (chunk: Uint8Array) => void,
  ): Promise<Headers> {
    let url = this.#follow(address, this.#base);
    for (let [attempts, redirects] = [1, 0]; ; ) {
      const { status, headers } = await this.#request(url, accept, mostBytes, take);
      if (status === 200) return headers;
      const location = status >= 300 && status < 400 ? headers.get('location') : null;
      if (location) {
        if (++redirects > MOST_REDIRECTS) throw failure('too_many_redirects', `${url.host} redirects too many times.`);
        url = this.#follow(location, url);
        continue;
      }
      const limitedS = rateLimitWait(status, headers);
      const waitS = limitedS ?? (status >= 500 ? attempts / 2 : Number.POSITIVE_INFINITY);
      if (waitS > LONGEST_WAIT_S || ++attempts > MOST_ATTEMPTS) throw this.#refusal(url, status, limitedS);
      if (waitS > 1) this.#settings.notify(`${url.host} asks for a pause. Waiting ${Math.ceil(waitS)} s.`);
      await sleep(waitS * 1000);
    }
  }

  /** Passes on the body of a 200 only. */
  async #request(url: URL, accept: string, mostBytes: number, take: (chunk: Uint8Array) => void): Promise<Response> {
    const send = await this.#fetchFor(url);
    const abort = new AbortController();
    const silence = setTimeout(() => abort.abort(), LONGEST_SILENCE_MS);
    const isOwn = this.#token !== undefined && url.origin === this.#base.origin;
    const headers = { accept, 'user-agent': 'reins', ...(isOwn && { authorization: `Bearer ${this.#token}` }) };
    try {
      const response = await send(url, { headers, redirect: 'manual', signal: abort.signal });
      let size = 0;
      for await (const chunk of (response.status === 200 && response.body) || []) {
        silence.refresh();
        size += chunk.length;
        if (size > mostBytes) throw failure('download_too_large', `${url.host} sent more than ${mostBytes >> 20} MiB.`);
        take(chunk);
      }
      return response;
    } catch (cause) {
      if (!abort.signal.aborted && !(cause instanceof TypeError)) throw cause;
      const reason = abort.signal.aborted
        ? 'no answer in 30 s'
        : (Object(Object(cause).cause).code ?? 'a network error');
      throw failure('unreachable', `The download from ${url.host} failed (${reason}).`);
    } finally {
      clearTimeout(silence);
      abort.abort();
    }
  }

  /** Plain HTTP is only ever on this machine, and a proxy would see its token. */
  async #fetchFor({ protocol }: URL): Promise<typeof fetch> {
    if (protocol !== 'https:') return fetch;
    this.#byProxy ??= await fetchByProxy(this.#settings.env, LONGEST_SILENCE_MS);
    return this.#byProxy ?? fetch;
  }

  /** A server on the network may not send Reins to plain HTTP, even on this machine. */
  #follow(address: string, from: URL): URL {
    const url = URL.canParse(address, from.href) ? new URL(address, from) : undefined;
    const isAllowed = url && isSecure(url) && (url.protocol === 'https:' || from.protocol === 'http:');
    if (isAllowed && !url.username && !url.password) return url;
    throw failure('insecure_address', `${from.host} gave an address that is not plain https://.`);
  }

  #refusal({ host }: URL, status: number, limitedS: number | undefined): Refusal {
    const { tokenVariable: variable } = this.#settings;
    if (limitedS !== undefined) {
      const sooner = variable && !this.hasToken ? `, or set ${variable} for a higher limit` : '';
      const remedy = `Try again in ${Math.max(1, Math.ceil(limitedS / 60))} min${sooner}.`;
      return failure('rate_limited', `${host} has had too many requests.`, remedy);
    }
    if (![401, 403, 404].includes(status)) return failure('server_error', `${host} answered with status ${status}.`);
    const access = this.hasToken ? `that ${variable} is valid and may read it` : `set ${variable} if it is private`;
    const message = `${host} has no such repository or file, or will not show it (status ${status}).`;
    return failure('not_found', message, `Check the source${variable ? `, and ${access}` : ''}.`);
  }
}

/** In seconds, if the answer is a rate limit. GitHub's headers start with `x-`, and GitLab's do not. */
function rateLimitWait(status: number, headers: Headers): number | undefined {
  const limit = (name: string) => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  const after = headers.get('retry-after');
  if (status !== 429 && !(status === 403 && (after !== null || limit('remaining') === '0'))) return undefined;
  if (after !== null && /^\d+$/.test(after)) return Number(after);
  const untilMs = after === null ? Number(limit('reset') ?? Number.NaN) * 1000 : Date.parse(after);
  return Number.isNaN(untilMs) ? LONGEST_WAIT_S : Math.max(1, (untilMs - Date.now()) / 1000);
}
