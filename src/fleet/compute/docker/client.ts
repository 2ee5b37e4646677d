// The Engine's HTTP API.
import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import type { Duplex } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { eachLine } from '../../../process/lines.ts';
import { ComputeOutage } from '../driver.ts';
import type { Address } from './address.ts';

interface Sent {
  /** What is not text goes as JSON. */
  readonly query?: Readonly<Record<string, string | number | object>>;
  /** A Buffer is a tar file. */
  readonly body?: object;
  readonly signal?: AbortSignal;
  /** How long the Engine may be silent. 0 is for ever. */
  readonly patienceMs?: number;
}

/** As `GET /containers/json`. */
type Route = `${'GET' | 'POST' | 'PUT' | 'DELETE'} /${string}`;

/** That of Docker 20.10. Nothing that is sent or read here has changed since. */
const OLDEST_MINOR = 41;
const OTHER_VERSION = /client version \S+ is too (old|new)/;
const PATIENCE_MS = 60_000;
const KEEP_ALIVE_MS = 15_000;
const BUSY = [429, 502, 503, 504];
const CAUSES: Record<string, string> = {
  ENOENT: 'its socket does not exist. Is it running?',
  ECONNREFUSED: 'nothing listens at its address. Is it running?',
  EACCES: "the control plane's user may not use its socket.",
  ETIMEDOUT: 'it does not answer.',
  ENOTFOUND: 'its host name is unknown.',
  ECONNRESET: 'it ended the connection.',
};

/** The Engine's own refusal. Its message is for the control plane's log, not for callers. */
export class EngineError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(`The Docker Engine answered ${status}: ${message}`);
    this.status = status;
  }
}

/** For `catch`: these answers of the Engine's become nothing. */
export const unless =
  (...statuses: number[]) =>
  (failure: unknown): undefined => {
    if (!(failure instanceof EngineError && statuses.includes(failure.status))) throw failure;
  };

export function outageOf({ code = 'unknown' }: { code?: string }): ComputeOutage {
  const other = /CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code)
    ? `TLS failed (${code}).`
    : `the connection failed (${code}).`;
  return new ComputeOutage(`The Docker Engine cannot be reached: ${CAUSES[code] ?? other}`);
}

const throwOutage = (failure: NodeJS.ErrnoException) => Promise.reject(outageOf(failure));

export class Client {
  readonly #address: Address;
  #prefix?: Promise<string>;

  constructor(address: Address) {
    this.#address = address;
  }

  async call<Reply = void>(route: Route, sent: Sent = {}): Promise<Reply> {
    const body = await this.read(route, sent);
    return body.length ? JSON.parse(body.toString()) : (undefined as Reply);
  }

  async read(route: Route, sent: Sent): Promise<Buffer> {
    return buffer(await this.#versioned(route, sent)).catch(throwOutage);
  }

  /** Answers once the Engine has begun to send. */
  async stream<Item>(route: Route, sent: Sent): Promise<AsyncIterable<Item>> {
    const input = await this.#versioned(route, sent);
    return (async function* () {
      try {
        for await (const line of eachLine(input)) if (line) yield JSON.parse(line);
      } catch (failure) {
        throw outageOf(failure as NodeJS.ErrnoException);
      } finally {
        input.destroy();
      }
    })();
  }

  /** The connection itself, to a process's input and output. */
  async attach(route: Route, sent: Sent): Promise<Duplex> {
    const response = await this.#versioned(route, sent, { connection: 'Upgrade', upgrade: 'tcp' });
    if (response.statusCode === 101) return response.socket;
    response.destroy();
    throw new ComputeOutage('A proxy before the Docker Engine does not pass on attached connections.');
  }

  async #versioned(route: Route, sent: Sent, headers = {}, mayRetry = true): Promise<IncomingMessage> {
    try {
      this.#prefix ??= this.#agreeOnVersion();
      return await this.#send(route.replace(' ', ` ${await this.#prefix}`), sent, headers);
    } catch (failure) {
      // Another release of the Engine may have taken its place.
      const isOtherVersion = failure instanceof EngineError && OTHER_VERSION.test(failure.message);
      if (!(failure instanceof EngineError && [404, 409].includes(failure.status))) this.#prefix = undefined;
      if (isOtherVersion && mayRetry) return this.#versioned(route, sent, headers, false);
      throw failure;
    }
  }

  /** The oldest version that both know, since newer Engines refuse old ones. */
  async #agreeOnVersion(): Promise<string> {
    const body = await this.#send('GET /version').then(text).catch(unless(400, 404));
    const minor = (field: string) => Number(new RegExp(`"${field}":\\s*"1\\.(\\d+)"`).exec(body ?? '')?.[1] ?? 0);
    if (minor('ApiVersion') >= OLDEST_MINOR) return `/v1.${Math.max(OLDEST_MINOR, minor('MinAPIVersion'))}`;
    throw new ComputeOutage('What answers is not Docker Engine 20.10 or later, or it expects TLS.');
  }

  async #send(route: string, { query = {}, body, signal, patienceMs }: Sent = {}, headers = {}) {
    const [method, path] = route.split(' ');
    const asText = (value: string | number | object) => (typeof value === 'string' ? value : JSON.stringify(value));
    const search = new URLSearchParams(
      Object.entries(query).map(([name, value]) => [name, asText(value)] as [string, string]),
    );
    const isTar = Buffer.isBuffer(body);
    const request = (this.#address.protocol === 'https:' ? tlsRequest : plainRequest)({
      ...{ ...this.#address, method, path: `${path}?${search}`, signal, agent: false },
      timeout: patienceMs ?? PATIENCE_MS,
      headers: { ...headers, 'content-type': isTar ? 'application/x-tar' : 'application/json' },
    });
    request.on('socket', (socket) => {
      socket.setKeepAlive(true, KEEP_ALIVE_MS);
      socket.on('timeout', () => socket.destroy(Object.assign(new Error(), { code: 'ETIMEDOUT' })));
    });
    request.on('upgrade', (response, socket, head) => {
      socket.unshift(head);
      request.emit('response', response);
    });
    // Once it has answered, whoever reads the answer hears of an error.
    request.on('error', () => {}).end(isTar ? body : JSON.stringify(body));
    const [response] = (await once(request, 'response').catch(throwOutage)) as [IncomingMessage];
    const { statusCode: status = 0 } = response;
    if (status < 400) return response;
    const said = await text(response).catch(throwOutage);
    if (BUSY.includes(status)) throw new ComputeOutage(`The Docker Engine is throttling or not ready (${status}).`);
    throw new EngineError(status, said.trim());
  }
}
