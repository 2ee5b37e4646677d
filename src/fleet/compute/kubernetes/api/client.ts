// Calls to one namespace of the Kubernetes API. Each is safe to send twice.
import type { IncomingMessage } from 'node:http';
import { type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { KINDS, type Kind, type List, type Manifest, type Stored, safeForYaml } from './kinds.ts';
import type { Access } from './kubeconfig.ts';
import { isDeclined, refusalOf, type Status, unreachable } from './refusals.ts';

export type Query = Readonly<Record<string, string>>;

export interface Call {
  readonly method?: 'PATCH' | 'DELETE';
  readonly kind: Kind;
  readonly name?: string;
  readonly subresource?: 'log' | 'exec';
  readonly query?: Query | [string, string][];
  readonly body?: { readonly type: string; readonly value: object };
  /** The longest that the server may be silent. */
  readonly silenceMs?: number;
  readonly signal?: AbortSignal;
}

/** What came of sending a call once. */
export type Attempt<Result> = { readonly result: Result } | { readonly refused: IncomingMessage };

const MANAGER = 'reins';
const SILENCE_MS = 20_000;
const MOST_TRIES = 3;
/** If the server asks for a longer pause, calls fail until that is over, and hold up no one. */
const LONGEST_PAUSE_MS = 5000;
const LONGEST_RETRY_AFTER_S = 120;

export class Client {
  readonly access: Access;
  readonly namespace: string;
  #pausedUntil = 0;

  constructor(access: Access, namespace: string) {
    this.access = access;
    this.namespace = namespace;
  }

  async get<K extends Kind>(kind: K, name: string): Promise<Stored<K> | undefined> {
    return this.#json<Stored<K>>({ kind, name }).catch(unlessMissing);
  }

  list<K extends Kind>(kind: K, query: Query, signal?: AbortSignal): Promise<List<K>> {
    return this.#json({ kind, query, signal });
  }

  /** Server-side apply. It takes back any field of Reins's that someone else has changed. */
  apply<K extends Kind>(value: Manifest<K>): Promise<Stored<K>> {
    const query = { fieldManager: MANAGER, force: 'true', fieldValidation: 'Strict' };
    const body = { type: 'application/apply-patch+yaml', value };
    return this.#json({ method: 'PATCH', kind: value.kind, name: value.metadata.name, query, body });
  }

  /** Changes these fields and no others. Nothing, if there is no such object. */
  async patch<K extends Kind>(kind: K, name: string, value: object): Promise<Stored<K> | undefined> {
    const body = { type: 'application/merge-patch+json', value };
    const call = { method: 'PATCH', kind, name, query: { fieldManager: MANAGER }, body } as const;
    return this.#json<Stored<K>>(call).catch(unlessMissing);
  }

  async deleteAll(kind: Kind, labelSelector: string): Promise<void> {
    await this.text({ method: 'DELETE', kind, query: { labelSelector, propagationPolicy: 'Background' } });
  }

  async text(call: Call): Promise<string> {
    return text(await this.stream(call)).catch((failure) => Promise.reject(unreachable(failure)));
  }

  /** The body of a successful answer. */
  stream(call: Call): Promise<IncomingMessage> {
    return this.persist<IncomingMessage>(call, async (options) => {
      const response = await this.#send(call, options);
      return Number(response.statusCode) < 300 ? { result: response } : { refused: response };
    });
  }

  /** Sends a call again with new credentials after a 401, and after the pause that a busy server asks for. */
  async persist<Result>(call: Call, send: (options: RequestOptions) => Promise<Attempt<Result>>): Promise<Result> {
    const action = actionOf(call);
    for (let tries = 1, isSignedInAgain = false; ; tries++) {
      const pauseMs = this.#pausedUntil - Date.now();
      if (pauseMs > LONGEST_PAUSE_MS) throw refusalOf({ code: 429 }, action);
      if (pauseMs > 0) await sleep(pauseMs, undefined, { signal: call.signal });
      const options = this.access.options();
      const attempt = await send(await options);
      if ('result' in attempt) return attempt.result;
      const { statusCode: code = 0, headers } = attempt.refused;
      const status: Status = await text(attempt.refused)
        .then(JSON.parse)
        .catch(() => ({}));
      const seconds = Math.min(Number(headers['retry-after']) || 1, LONGEST_RETRY_AFTER_S);
      const isBusy = code === 429 || (code >= 500 && 'retry-after' in headers);
      if (isBusy) this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + seconds * 1000);
      if (code === 401) this.access.forget(options);
      if (!(isBusy ? tries < MOST_TRIES : code === 401 && !isSignedInAgain))
        throw refusalOf({ ...status, code }, action);
      isSignedInAgain ||= code === 401;
    }
  }

  urlOf({ kind, name, subresource, query }: Call): string {
    const [version, plural] = KINDS[kind];
    const scope = kind === 'Namespace' ? [] : ['namespaces', this.namespace];
    const path = [version === 'v1' ? 'api' : 'apis', version, ...scope, plural, name, subresource].filter(Boolean);
    return `${this.access.server}/${path.join('/')}?${new URLSearchParams(query)}`;
  }

  async #json<Result>(call: Call): Promise<Result> {
    return JSON.parse(await this.text(call));
  }

  #send(call: Call, options: RequestOptions): Promise<IncomingMessage> {
    const { method, body, signal, silenceMs: timeout = SILENCE_MS } = call;
    const headers = { ...options.headers, 'user-agent': MANAGER, ...(body && { 'content-type': body.type }) };
    return new Promise((resolve, reject) => {
      const sent = request(this.urlOf(call), { ...options, method, headers, signal, timeout });
      let isAnswered = false;
      sent.on('response', (response) => {
        isAnswered = true;
        resolve(response);
      });
      sent.on('timeout', () => sent.destroy(new Error()));
      sent.on('error', (failure: NodeJS.ErrnoException) => {
        // The server may close an idle connection just as it is used again.
        if (!isAnswered && sent.reusedSocket && failure.code === 'ECONNRESET') resolve(this.#send(call, options));
        else reject(unreachable(failure));
      });
      sent.end(body && safeForYaml(JSON.stringify(body.value)));
    });
  }
}

function actionOf({ method, kind, subresource }: Call): string {
  return `${method?.toLowerCase() ?? 'read'} ${KINDS[kind][1]}${subresource ? `/${subresource}` : ''}`;
}

function unlessMissing(failure: unknown): undefined {
  if (!isDeclined(failure, 404)) throw failure;
}
