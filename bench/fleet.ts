// The control plane as `reins fleet serve` runs it, on SQLite.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { dataFolder } from '../src/fleet/data-folder.ts';
import { REINS, start } from '../test/support/command.ts';
import { type Figure, race } from './measure.ts';
import { atSite, type Site } from './site.ts';

const CONNECTIONS = 8;
const REQUESTS_EACH = 250;

const VALUES = {
  agents: { defaults: { model: { primary: 'anthropic/claude-sonnet-5', fallbacks: ['anthropic/claude-haiku-5'] } } },
  gateway: { auth: { mode: 'token', token: '${GATEWAY_TOKEN}' } },
  plugins: { allow: ['memory-core'] },
};

const draftOf = (values: object) => ({ configuration: { kind: 'agent', values }, harnessAuth: { method: 'runtime' } });

export async function startFleet(site: Site, name: string, agents: number) {
  const data = dataFolder(join(site.home, name), {});
  const { child, done } = start([...REINS, 'fleet', 'serve', '--port', '0', '--data', data.root], site);
  await Promise.race([once(child.stdout ?? child, 'data'), done]);
  const [url = '', key = ''] = [data.url, data.apiKey].map((file) => readFileSync(file, 'utf8').trim());

  async function call(path: string, body?: object) {
    const init = { method: body ? 'POST' : 'GET', headers: { 'x-api-key': key }, body: JSON.stringify(body) };
    const response = await fetch(url + path, init);
    if (!response.ok) throw new Error(await response.text());
    return JSON.parse((await response.text()) || '{}').data;
  }
  const agent = { configuration: 'base', harnessAuth: { method: 'runtime' }, state: 'stopped' };
  const apply = (namespace: string, count: number) =>
    call('/apply', {
      apiVersion: 'reins/v1alpha1',
      namespace,
      configurations: { base: { values: VALUES } },
      agents: Object.fromEntries(Array.from({ length: count }, (_, n) => [`agent-${100_000 + n}`, agent])),
    });
  const base = `/namespaces/${(await apply('bench', agents)).namespaceId}`;
  return {
    base,
    apply,
    validate: (more: object) => call(`${base}/agents/validate`, draftOf({ ...VALUES, ...more })),
    stop: () => child.kill() && done,
    /** From the middle of the list. */
    page: async () => void (await call(`${base}/agents?limit=50&after=agent-${100_000 + agents / 2 - 1}`)),
    /** Through Node's own HTTP client. */
    byClient(method: string, path: string, body = ''): Promise<number> {
      const agent = new Agent({ keepAlive: true });
      const send = async () => {
        const [response] = await once(
          request(url + path, { method, agent, headers: { 'x-api-key': key } }).end(body),
          'response',
        );
        await once(response.resume(), 'end');
        return response.statusCode;
      };
      return load(() => send).finally(() => agent.destroy());
    },
    /** As bytes on bare sockets, so that almost all the time is the server's. */
    bySocket(method: string, path: string, body = ''): Promise<number> {
      const bytes = `${method} ${path} HTTP/1.1\r\nhost: bench\r\nx-api-key: ${key}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
      const sockets: Socket[] = [];
      return load(() => {
        const socket = connect(Number(new URL(url).port), '127.0.0.1').setNoDelay();
        sockets.push(socket);
        return async () => {
          socket.write(bytes);
          return Number(`${await once(socket, 'data')}`.split(' ')[1]);
        };
      }).finally(() => sockets.map((socket) => socket.destroy()));
    },
  };
}

/** Milliseconds a request. `open` makes one caller, which sends a request and gives its status. */
async function load(open: () => () => Promise<number>): Promise<number> {
  const startedAt = performance.now();
  const callers = Array.from({ length: CONNECTIONS }, open).map(async (send) => {
    for (let sent = 0; sent < REQUESTS_EACH; sent++)
      if ((await send()) >= 300) throw new Error('A request was refused.');
  });
  await Promise.all(callers);
  return (performance.now() - startedAt) / (CONNECTIONS * REQUESTS_EACH);
}

export function fleet(): Promise<Figure[]> {
  return atSite(async (site) => {
    const [few, many] = [await startFleet(site, 'few', 100), await startFleet(site, 'many', 10_000)];
    try {
      const draft = JSON.stringify(draftOf(VALUES));
      const figures: Figure[] = [];
      for (const [name, send] of Object.entries({ 'HTTP client': few.byClient, 'bare sockets': few.bySocket })) {
        const { empty, validate } = await race(
          { empty: () => send('GET', '/healthz'), validate: () => send('POST', `${few.base}/agents/validate`, draft) },
          { rounds: 9, warmUp: 3 },
        );
        const ratio = { of: "of the empty route's rate", value: empty / validate, atLeast: 0.5 };
        figures.push({ name: `empty route, ${name}`, ms: empty }, { name: `validate, ${name}`, ms: validate, ratio });
      }
      const pages = await race({ few: few.page, many: many.page }, { rounds: 200, warmUp: 50 });
      const ratio = { of: 'times that of 100', value: pages.many / pages.few, atMost: 2 };
      return [
        ...figures,
        { name: 'page of 50, of 100 Agents', ms: pages.few },
        { name: 'page of 50, of 10,000 Agents', ms: pages.many, ratio },
      ];
    } finally {
      await Promise.all([few.stop(), many.stop()]);
    }
  });
}
