import { Readable } from 'node:stream';
import type { Environment } from '../../../engine/call.ts';
import { fetchByProxy } from '../../proxy.ts';

/** A model may think for minutes before it sends anything. */
const SILENCE_MS = 10 * 60_000;

/** How a model provider reaches its API. No redirect is followed, since the key would go with it. */
export async function fetchFor(env: Environment): Promise<typeof fetch> {
  // Node loads these classes on first use, and now the kernel is waiting for the daemon anyway.
  void [new Response(), new TextDecoderStream()];
  return (await fetchByProxy(env, SILENCE_MS)) ?? directFetch;
}

/** Node's own `fetch` first compiles an HTTP parser, which costs more than all the rest of a short task's requests. */
const directFetch: typeof fetch = (url, init = {}) => {
  const { request } = String(url).startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  const options = {
    method: init.method,
    headers: init.headers as Record<string, string>,
    signal: init.signal ?? undefined,
  };
  return new Promise((resolve, reject) => {
    const outgoing = request(String(url), { ...options, timeout: SILENCE_MS }, (incoming) => {
      const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
      try {
        const answer = { status: incoming.statusCode, statusText: incoming.statusMessage, headers };
        resolve(new Response(Readable.toWeb(incoming) as ReadableStream, answer));
      } catch (failure) {
        outgoing.destroy();
        reject(failure);
      }
    });
    const silent = () => Object.assign(new Error('The API has gone silent.'), { code: 'ETIMEDOUT' });
    outgoing.on('error', reject).on('timeout', () => outgoing.destroy(silent()));
    outgoing.end(init.body);
  });
};
