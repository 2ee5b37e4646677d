// The control plane as `reins fleet serve` runs it, on SQLite.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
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

async function startFleet(site: Site, name: string, agents: number) {
  const data = dataFolder(join(site.home, name), {});
  const { child, done } = start([...REINS, 'fleet', 'serve', '--port', '0', '--data', data.root], site);
  await Promise.race([once(child.stdout ?? child, 'data'), done]);
  const [url = '', key = ''] = [data.url, data.apiKey].map((file) => readFileSync(file, 'utf8').trim());

  async function call(path: string, body?: object) {
    const init = { method: body ? 'POST' : 'GET', headers: { 'x-api-key': key }, body: JSON.stringify(body) };
    const response = await fetch(url + path, init);
    if (!response.ok) throw new Error(await response.text());
    return JSON.parse(await response.text()).data;
  }
  const agent = { configuration: 'base', harnessAuth: { method: 'runtime' }, state: 'stopped' };
  const { namespaceId } = await call('/apply', {
    apiVersion: 'reins/v1alpha1',
    namespace: 'bench',
    configurations: { base: { values: VALUES } },
    agents: Object.fromEntries(Array.from({ length: agents }, (_, n) => [`agent-${100_000 + n}`, agent])),
  });
  const base = `/namespaces/${namespaceId}`;
  return {
    base,
    stop: () => child.kill() && done,
    /** From the middle of the list. */
    page: async () => void (await call(`${base}/agents?limit=50&after=agent-${100_000 + agents / 2 - 1}`)),
    /** Milliseconds a request. It writes bytes to bare sockets, so that the client is not what is measured. */
    async load(line: string, status: number, body = ''): Promise<number> {
      const request = `${line} HTTP/1.1\r\nhost: bench\r\nx-api-key: ${key}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
      const startedAt = performance.now();
      const connection = async () => {
        const socket = connect(Number(new URL(url).port), '127.0.0.1').setNoDelay();
        for (let sent = 0; sent < REQUESTS_EACH; sent++) {
          socket.write(request);
          const [reply] = await once(socket, 'data');
          if (!`${reply}`.startsWith(`HTTP/1.1 ${status}`)) throw new Error(`${reply}`);
        }
        socket.destroy();
      };
      await Promise.all(Array.from({ length: CONNECTIONS }, connection));
      return (performance.now() - startedAt) / (CONNECTIONS * REQUESTS_EACH);
    },
  };
}

export function fleet(): Promise<Figure[]> {
  return atSite(async (site) => {
    const [few, many] = [await startFleet(site, 'few', 100), await startFleet(site, 'many', 10_000)];
    try {
      const draft = JSON.stringify({
        configuration: { kind: 'agent', values: VALUES },
        harnessAuth: { method: 'runtime' },
      });
      const { empty, validate } = await race(
        {
          empty: () => few.load('GET /healthz', 200),
          validate: () => few.load(`POST ${few.base}/agents/validate`, 204, draft),
        },
        { rounds: 9 },
      );
      const pages = await race({ few: few.page, many: many.page }, { rounds: 200, warmUp: 50 });
      return [
        { name: 'empty route, a request', ms: empty },
        {
          name: 'validate, a request',
          ms: validate,
          ratio: { of: "of the empty route's rate", value: empty / validate, atLeast: 0.5 },
        },
        { name: 'page of 50, of 100 Agents', ms: pages.few },
        {
          name: 'page of 50, of 10,000 Agents',
          ms: pages.many,
          ratio: { of: 'times that of 100', value: pages.many / pages.few, atMost: 2 },
        },
      ];
    } finally {
      await Promise.all([few.stop(), many.stop()]);
    }
  });
}
