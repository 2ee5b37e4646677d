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
const EXCUSE_BYTES = 4096;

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

/** The code of the Refusal for a page beyond the last that GitHub will serve. */
export const END_OF_LIST = 'end_of_list';

export const failure = (code: string, message: string, remedy?: string) =>
  new Refusal(error(code, message, { remedy }));

export interface Page {
  readonly text: string;
  readonly headers: Headers;
}

interface Answer extends Pick<Response, 'status' | 'headers'> {
  /** The start of an error's body. It is never shown. */
  readonly excuse: string;
}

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
  async text(address: string, accept: string): Promise<Page> {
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
      const answer = await this.#request(url, accept, mostBytes, take);
      const { status, headers } = answer;
      if (status === 200) return headers;
      const location = status >= 300 && status < 400 ? headers.get('location') : null;
      if (location) {
        if (++redirects > MOST_REDIRECTS) throw failure('too_many_redirects', `${url.host} redirects too many times.`);
        url = this.#follow(location, url);
        continue;
      }
      const limitedS = rateLimitWait(answer);
      const waitS = limitedS ?? (status >= 500 ? attempts / 2 : Number.POSITIVE_INFINITY);
      if (waitS > LONGEST_WAIT_S || ++attempts > MOST_ATTEMPTS) throw this.#refusal(url, answer, limitedS);
      if (waitS > 1) this.#settings.notify(`${url.host} asks for a pause. Waiting ${Math.ceil(waitS)} s.`);
      await sleep(waitS * 1000);
    }
  }

  /** Passes on the body of a 200 only. */
  async #request(url: URL, accept: string, mostBytes: number, take: (chunk: Uint8Array) => void): Promise<Answer> {
    const send = await this.#fetchFor(url);
    const abort = new AbortController();
    const silence = setTimeout(() => abort.abort(), LONGEST_SILENCE_MS);
    const isOwn = this.#token !== undefined && url.origin === this.#base.origin;
    const headers = { accept, 'user-agent': 'reins', ...(isOwn && { authorization: `Bearer ${this.#token}` }) };
    try {
      const response = await send(url, { headers, redirect: 'manual', signal: abort.signal });
      const { status } = response;
      let [size, excuse] = [0, ''];
      for await (const chunk of ((status === 200 || status >= 400) && response.body) || []) {
        silence.refresh();
        size += chunk.length;
        if (status !== 200) {
          excuse += Buffer.from(chunk).toString();
          if (size > EXCUSE_BYTES) break;
        } else if (size <= mostBytes) take(chunk);
        else throw failure('download_too_large', `${url.host} sent more than ${mostBytes >> 20} MiB.`);
      }
      return { status, headers: response.headers, excuse };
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

  #refusal({ host, origin }: URL, { status, headers, excuse }: Answer, limitedS: number | undefined): Refusal {
    const { tokenVariable: variable } = this.#settings;
    if (limitedS !== undefined) {
      const sooner = variable && !this.hasToken ? `, or set ${variable} for a higher limit` : '';
      const remedy = `Try again in ${Math.max(1, Math.ceil(limitedS / 60))} min${sooner}.`;
      return failure('rate_limited', `${host} has had too many requests.`, remedy);
    }
    if (status === 422 && /only the first \d+ results/i.test(excuse)) {
      return failure(END_OF_LIST, `${host} lists no more releases.`);
    }
    if (this.hasToken && origin === this.#base.origin && (status === 401 || headers.has('x-github-sso'))) {
      const remedy =
        status === 401 ? 'Renew it, or unset it for a public repository.' : 'Authorize it for single sign-on.';
      return failure('invalid_token', `${host} does not accept the token in ${variable} (status ${status}).`, remedy);
    }
    if (![401, 403, 404].includes(status)) return failure('server_error', `${host} answered with status ${status}.`);
    const access = this.hasToken ? `that ${variable} is valid and may read it` : `set ${variable} if it is private`;
    const message = `${host} has no such repository or file, or will not show it (status ${status}).`;
    return failure('not_found', message, `Check the source${variable ? `, and ${access}` : ''}.`);
  }
}

/**
 * In seconds, if the answer is a rate limit. GitHub's headers start with `x-`, and GitLab's do not. Only the body may
 * tell of GitHub's secondary limit, and the time of the reset is then that of the hourly one, which is not spent.
 */
function rateLimitWait({ status, headers, excuse }: Answer): number | undefined {
  const limit = (name: string) => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  const [after, isSpent] = [headers.get('retry-after'), limit('remaining') === '0'];
  if (status !== 429 && !(status === 403 && (after !== null || isSpent || /rate limit/i.test(excuse))))
    return undefined;
  if (after !== null && /^\d+$/.test(after)) return Number(after);
  const untilMs = after === null ? Number((isSpent && limit('reset')) || Number.NaN) * 1000 : Date.parse(after);
  // This machine's clock may differ from the server's.
  const nowMs = Date.parse(headers.get('date') ?? '') || Date.now();
  return Number.isNaN(untilMs) ? LONGEST_WAIT_S : Math.max(1, (untilMs - nowMs) / 1000);
}
