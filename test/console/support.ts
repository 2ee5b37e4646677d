import { once } from 'node:events';
import { type IncomingHttpHeaders, request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Sent } from '../fleet/support/api.ts';
import type { Workspace } from '../support/workspace.ts';

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly data: Sent;
  readonly error: Sent;
}

/** Unlike `fetch`, it can send any Host. */
export async function ask(url: string, headers: Record<string, string> = {}, body?: unknown): Promise<Answer> {
  const sent = request(url, { method: body === undefined ? 'GET' : 'POST', headers, agent: false });
  const [response] = await once(sent.end(JSON.stringify(body)), 'response');
  const said = await text(response);
  const json = response.headers['content-type'] === 'application/json' ? JSON.parse(said) : {};
  return { ...json, status: response.statusCode, headers: response.headers, text: said };
}

/** `reins console`, until the test ends. */
export async function startConsole(space: Workspace, ...args: string[]) {
  const { child, done } = space.startReins(['console', '--json', ...args]);
  const [said] = await Promise.race([once(child.stdout ?? child, 'data'), done.then(({ stderr }) => [stderr])]);
  const { url, token } = JSON.parse(said) as { url: string; token: string };
  const { origin } = new URL(url);
  const api = (path: string, body?: unknown) => ask(`${origin}/console/api/${path}`, { 'x-api-key': token }, body);
  return { url, origin, token, api, child, done };
}
