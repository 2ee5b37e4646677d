// What of the Docker Compute needs no Engine. An address that is only found is never connected to.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sha256 } from '../../src/config/source.ts';
import { openInstallation } from '../../src/fleet/admission/index.ts';
import { findEngine } from '../../src/fleet/compute/docker/address.ts';
import { textIn } from '../../src/fleet/compute/docker/attached.ts';
import { Client } from '../../src/fleet/compute/docker/client.ts';
import { docker } from '../../src/fleet/compute/docker/compute.ts';
import { Image } from '../../src/fleet/compute/docker/image.ts';
import { cursorFor, joinLogs } from '../../src/fleet/compute/docker/logs.ts';
import { Networks } from '../../src/fleet/compute/docker/networks.ts';
import type { Role } from '../../src/fleet/runtime/launch.ts';
import type { Answer } from '../../src/fleet/runtime/questions.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startPlane, valuesOf } from './support/api.ts';
import { Machine } from './support/machine.ts';

const SEEDED = { seed: 7 };

describe('finding the Engine', () => {
  const context = (name: string, Host: string) => ({
    [`.docker/contexts/meta/${sha256(name)}/meta.json`]: JSON.stringify({ Endpoints: { docker: { Host } } }),
  });
  const home = () =>
    scratchFolder({
      '.docker/config.json': '\uFEFF{"currentContext": "desktop"}\r\n',
      ...{ ...context('desktop', 'unix:///desktop.sock'), ...context('far', 'tcp://far.test:2376') },
      [`.docker/contexts/tls/${sha256('far')}/docker/ca.pem`]: 'of the context',
      ...{ '.docker/ca.pem': 'of the user', 'own/ca.pem': 'of the setting', 'half/cert.pem': '' },
    });
  const find = (own: object, env: object, HOME = home()) => findEngine(own, { HOME, ...env }, HOME);
  const tls = (ca: string) => ({ protocol: 'https:', hostname: 'far.test', port: 2376, ca: Buffer.from(ca) });

  it.each([
    [{ host: 'unix:///own.sock' }, { DOCKER_HOST: 'unix:///env.sock' }, { socketPath: '/own.sock' }],
    [{}, { DOCKER_HOST: 'unix:///env.sock' }, { socketPath: '/env.sock' }],
    [{}, { DOCKER_HOST: '' }, { socketPath: '/desktop.sock' }],
    [{}, { DOCKER_CONTEXT: 'default' }, { socketPath: '/var/run/docker.sock' }],
    [{}, { DOCKER_CONTEXT: 'far' }, tls('of the context')],
    [{}, { DOCKER_HOST: 'tcp://far.test', DOCKER_TLS_VERIFY: '1' }, tls('of the user')],
    [{ host: 'tcp://far.test:2376', certificates: 'own' }, {}, tls('of the setting')],
    [{}, { DOCKER_HOST: 'tcp://[::1]' }, { protocol: 'http:', hostname: '::1', port: 2375 }],
  ])('%j with %j', (own, env, address) => {
    expect(find(own, env)).toMatchObject(address);
  });

  it.each([
    [{ host: 'tcp://far.test:2375' }, {}, 'in the clear'],
    [{ host: 'tcp://127.0.0.1.far.test' }, {}, 'in the clear'],
    [{}, { DOCKER_HOST: 'ssh://me@far.test' }, 'ssh -L'],
    [{ host: '/run/docker.sock' }, {}, 'docker.host must be unix://PATH'],
    [{ host: 'tcp://127.0.0.1:2375/docker' }, {}, 'or tcp://HOST:PORT'],
    [{}, { DOCKER_CONTEXT: 'gone' }, 'does not exist'],
    [{ host: 'tcp://far.test', certificates: 'half' }, {}, 'must hold ca.pem'],
  ])('refuses %j with %j', (own, env, cause) => {
    expect(() => find(own, env)).toThrow(cause);
  });

  it('does not serve without one, and says why', async () => {
    const machine = new Machine();
    const own = { image: 'reins-agent', host: `unix://${join(machine.root, 'none.sock')}` };
    await expect(machine.serve({ compute: 'docker', docker: own })).rejects.toThrow('its socket does not exist');
  });
});

describe('the client', () => {
  async function socketOf(listener: RequestListener) {
    const socketPath = join(scratchFolder(), 'engine.sock');
    const server = createServer(listener).listen(socketPath);
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return socketPath;
  }
  const clientOf = async (listener: RequestListener) => new Client({ socketPath: await socketOf(listener) });

  /** It refuses a version outside its range, as the Engine does, and otherwise answers with the version. */
  const engineWith =
    (range: { oldest: number; newest: number }, then?: RequestListener): RequestListener =>
    (request, response) => {
      const version = { ApiVersion: `1.${range.newest}`, MinAPIVersion: `1.${range.oldest}` };
      const minor = Number(/^\/v1\.(\d+)\//.exec(request.url ?? '')?.[1]);
      if (request.url?.startsWith('/version')) response.end(JSON.stringify(version));
      else if (minor < range.oldest) response.writeHead(400).end(`client version 1.${minor} is too old.`);
      else if (minor > range.newest) response.writeHead(400).end(`client version 1.${minor} is too new.`);
      else if (then) then(request, response);
      else response.end(`${minor}`);
    };

  it('agrees on a version, and again after an upgrade', async () => {
    const range = { oldest: 12, newest: 40 };
    const client = await clientOf(engineWith(range));
    await expect(client.call('GET /info')).rejects.toThrow('20.10 or later');
    range.newest = 41;
    expect(await client.call('GET /info')).toBe(41);
    Object.assign(range, { oldest: 44, newest: 52 });
    expect(await client.call('GET /info')).toBe(44);
    Object.assign(range, { oldest: 24, newest: 43 });
    expect(await client.call('GET /info')).toBe(41);
  });

  const NEWEST = { oldest: 40, newest: 56 };

  it.each([
    [500, 'error from registry: You have reached your unauthenticated pull rate limit.', 'throttling'],
    [200, 'toomanyrequests: slow down', 'throttling'],
    [404, 'no matching manifest for linux/arm64 in the manifest list entries', 'platform'],
    [200, 'no matching manifest for linux/arm64 in the manifest list entries', 'platform'],
    [403, 'error from registry: access forbidden', 'wants a login'],
    [200, 'failed to register layer: no space left on device', 'the pull failed'],
  ])('names why a pull failed, with %i and %s', async (status, message, cause) => {
    const steps = [{ status: 'Pulling' }, { errorDetail: { message } }].map((step) => `${JSON.stringify(step)}\r\n`);
    const client = await clientOf(
      engineWith(NEWEST, ({ method }, response) => {
        if (method === 'GET') response.writeHead(404).end();
        else response.writeHead(status).end(status === 200 ? steps.join('') : JSON.stringify({ message }));
      }),
    );
    const image = new Image(client, 'reins-agent', () => {});
    await expect.poll(() => image.isPresent().catch(String)).toContain(cause);
  });

  it('takes the network that another replica made first', async () => {
    const networks: object[] = [];
    const client = await clientOf(
      engineWith(NEWEST, ({ method }, response) => {
        if (method === 'GET') return void response.end(JSON.stringify(networks));
        networks.push({ Id: 'theirs' });
        response.writeHead(409).end();
      }),
    );
    expect(await new Networks(client).ensure('team')).toBe('theirs');
  });

  it('refuses only the limits that were asked for and that the Engine would discard', async () => {
    const info = { ID: 'one', MemoryLimit: false, PidsLimit: false };
    const host = `unix://${await socketOf(engineWith(NEWEST, (_, response) => response.end(JSON.stringify(info))))}`;
    const open = (limits: object) =>
      docker.open({
        own: { image: 'reins-agent', host, limits },
        ...{ env: { DOCKER_HOST: host }, installation: {}, folder: '/', dataFolder: '/', report() {} },
      });
    const both = { memoryMiB: 512, processes: 128 };
    const diagnostics = Object.keys(both).map((name) => ({ path: ['docker', 'limits', name] }));
    await expect(open(both)).rejects.toMatchObject({ diagnostics });
    expect(await open({})).toMatchObject({ site: 'docker one' });
    Object.assign(info, { MemoryLimit: true, PidsLimit: true });
    expect(await open(both)).toMatchObject({ site: 'docker one' });
  });

  it.each<[string, RequestListener]>([
    ['throttling', (_, response) => response.writeHead(429).end()],
    ['does not answer', () => {}],
    ['ended the connection', ({ socket }) => socket.destroy()],
    ['ended the connection', ({ socket }, response) => response.write('{', () => socket.destroy())],
  ])('names an outage: %s', async (cause, listener) => {
    const client = await clientOf(engineWith({ oldest: 24, newest: 47 }, listener));
    await expect(client.call('GET /info', { patienceMs: cause === 'does not answer' ? 50 : 0 })).rejects.toMatchObject({
      code: 'COMPUTE_UNAVAILABLE',
      message: expect.stringContaining(cause),
    });
  });

  it('reads text however it is cut into frames', () => {
    const frame = (bytes: Buffer) => Buffer.concat([Buffer.from([1, 0, 0, 0, 0, 0, 0, bytes.length]), bytes]);
    const property = fc.property(fc.string({ unit: 'grapheme' }), fc.nat(20), (text, cut) => {
      const bytes = Buffer.from(text);
      return textIn(Buffer.concat([bytes.subarray(0, cut), bytes.subarray(cut)].map(frame))) === text;
    });
    fc.assert(property, SEEDED);
  });
});

it("gives as many of two parts' newest lines as were asked for, and a cursor for each", () => {
  const lines = fc.array(fc.stringMatching(/^[a-z]+$/));
  const property = fc.property(lines, lines, fc.integer({ min: 1, max: 12 }), (gateway, harness, tail) => {
    const logs = [
      ['gateway', { lines: gateway.slice(-tail), cursor: '1-2' }],
      ['harness', { lines: harness.slice(-tail), cursor: '3-4' }],
    ] as const;
    const joined = joinLogs(new Map<Role, Answer<'logs'>>(logs), tail);
    expect(joined.lines).toHaveLength(Math.min(tail, gateway.length + harness.length));
    if (gateway.length) expect(joined.lines.at(-1)).toBe(gateway.at(-1));
    if (harness.length && tail > 1) expect(joined.lines).toContain(`harness: ${harness.at(-1)}`);
    expect([cursorFor('gateway', joined.cursor), cursorFor('harness', joined.cursor)]).toEqual(['1-2', '3-4']);
  });
  fc.assert(property, SEEDED);
});

it.each([
  [{ auth: { mode: 'none' } }, 'gateway.auth.mode'],
  [{ tls: { enabled: true } }, 'gateway.tls.enabled'],
  [{ tailscale: { mode: 'serve' } }, 'gateway.tailscale.mode'],
])('stores no revision with %j', async (gateway, setting) => {
  const { api } = await startPlane({ installation: openInstallation({ compute: 'docker' }) });
  const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'dummy' });
  const agent = await api.createAgent(
    'helper',
    { harnessAuth: { method: 'api_key', source } },
    { ...valuesOf(), gateway },
  );
  expect(await api.send(`POST ${agent}/deploy`)).toMatchObject({ status: 400, text: expect.stringContaining(setting) });
  expect(await api.ok(`GET ${agent}/revisions`)).toEqual([]);
});
