import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openInstallation } from '../../src/fleet/admission/index.ts';
import { ComputeOutage } from '../../src/fleet/compute/driver.ts';
import { type SshSettings, ssh } from '../../src/fleet/compute/ssh/compute.ts';
import { quoteForUnit } from '../../src/fleet/compute/ssh/host/units.ts';
import { startServer } from '../../src/fleet/server.ts';
import { Api, KEY, SECRET_KEY, valuesOf } from '../fleet/support/api.ts';
import { describeDriver } from '../fleet/support/driver-contract.ts';
import { askGateway, Machine } from '../fleet/support/machine.ts';
import { scratchFolder } from '../support/scratch.ts';
import { debianEnvironment } from './support/engine-space.ts';
import { runJourney } from './support/fleet-journey.ts';
import { freePort } from './support/port.ts';
import { MODEL_KEY, REMOTE, SshHost } from './support/sshd.ts';

let host: SshHost;
beforeAll(async () => {
  host = await SshHost.open();
  await host.boot('systemd');
  await host.run('loginctl', 'enable-linger', 'deploy');
});
afterAll(() => host?.space.close());

const installation = { compute: 'ssh', harnesses: ssh.harnesses } as const;

/** Its files lie in a folder whose name a shell and a glob would act on. */
async function openDriver(own: SshSettings, config = '') {
  const name = `my "fleet" [1] $x`;
  const folder = join(scratchFolder({ [`${name}/config`]: host.config(config) }), name);
  const reported: string[] = [];
  const driver = await ssh.open({
    own: { configFile: 'config', reins: REMOTE.reins, openclaw: REMOTE.standIn, ...own },
    ...{ installation, folder, dataFolder: folder, env: { ...debianEnvironment(), HOME: folder } },
    report: (failure) => reported.push(`${failure}`),
  });
  return { driver, reported };
}

const AGENT_ID = /agt_[\da-f-]{36}/;

async function inventory(): Promise<string[]> {
  const units = await host.run('systemctl', 'list-units', '--all', '--plain', '--no-legend', 'reins-*');
  const files = host.files().filter((file) => /\/(agents|ports)\/[^/]+$|\/reins-.*\.service$/.test(file));
  const processes = (await host.processes()).flatMap(({ args }) => AGENT_ID.exec(args) ?? []);
  return [...files, ...new Set(processes), ...(units.match(/reins-\S+/g) ?? [])];
}

describeDriver('ssh, as root and with system units,', async () => ({
  driver: (await openDriver({ host: 'root' })).driver,
  installation,
  auth: 'runtime',
  reach: (_id, endpoint) => host.reach(endpoint),
  inventory,
  async exposed() {
    // Only these two may hold a Secret.
    const files = host.files().filter((file) => statSync(host.path(file), { throwIfNoEntry: false })?.isFile());
    const [secret, others] = [true, false].map((is) =>
      files.filter((file) => /(environment\.key|agents\.env)$/.test(file) === is),
    );
    expect(new Set(secret?.map((file) => statSync(host.path(file)).mode & 0o777))).toEqual(new Set([0o600]));
    const texts = others?.map((file) => readFileSync(host.path(file), 'utf8'));
    return JSON.stringify([texts, await host.processes(), await host.run('systemctl', 'show', 'reins-*')]);
  },
}));

it('runs the real OpenClaw in a user unit, through a jump host in ~/.ssh/config', async () => {
  const machine = new Machine();
  machine.write({ '.ssh/config': host.config('Host deploy\n  ProxyJump guest\n  Port 22') });
  const own = { namespaces: { support: 'deploy' }, reins: REMOTE.reins, openclaw: REMOTE.openclaw };
  await machine.serve({ compute: 'ssh', ssh: own }, debianEnvironment());
  await runJourney({
    machine,
    auth: 'runtime',
    modelUrl: (url) => host.space.offer(Number(new URL(url).port)).then(() => url),
    reach: async ({ runtime }) => ({
      url: await host.reach(runtime.endpoint),
      headers: { authorization: `Bearer ${(await machine.fleet(['token', 'helper'])).stdout.trim()}` },
    }),
  });
  await expect.poll(inventory).toEqual([]);
}, 900_000);

describe('a host that cannot be used gives a named failure', () => {
  const LAX = 'StrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes\nBatchMode no\n';
  const speaking = (protocol: number) => [
    'sh',
    '-c',
    `echo; echo 'reins-fleet {"id":1,"method":"hello","args":[${protocol}]}'; cat >/dev/null`,
  ];
  it.each<[string, SshSettings, string?]>([
    ['HOST_KEY_UNKNOWN', { host: 'unknown' }, LAX],
    ['HOST_KEY_UNKNOWN', { host: 'root' }, `${LAX}Host root\n  ProxyJump unknown\n  Port 22`],
    ['HOST_KEY_CHANGED', { host: 'root' }, `${LAX}HostKeyAlias wrong`],
    ['SSH_LOGIN_REFUSED', { host: 'stranger' }, `${LAX}HostKeyAlias known`],
    ['SSH_CONFIG_INVALID', { host: 'root' }, 'NoSuchOption yes'],
    ['REINS_NOT_INSTALLED', { host: 'root', reins: undefined }],
    ['HOST_VERSION_MISMATCH', { host: 'root', reins: speaking(2) }],
    ['HOST_VERSION_MISMATCH', { host: 'root', reins: [...REMOTE.reins, 'no-such-verb'] }],
    ['HOST_NOT_READY', { host: 'root', reins: ['false'] }],
    ['ACCOUNT_MISSING', { host: 'root', runAs: 'nobody-here' }],
  ])('%s', async (code, own, config) => {
    const { driver, reported } = await openDriver(own, config);
    const known = () => readFileSync(join(host.space.folder, 'known_hosts'), 'utf8');
    const before = known();
    await expect(driver.hosts?.reach(own.host ?? '')).rejects.toMatchObject({ code });
    expect([reported.length, known()]).toEqual([1, before]);
  });

  it('and one that cannot be reached is tried ever more rarely', async () => {
    const { driver, reported } = await openDriver({ host: 'root' }, `Port ${await freePort()}`);
    const watching = new AbortController();
    const [startedAt, watched] = [Date.now(), driver.watch(async () => {}, watching.signal)];
    while (reported.length < 3) {
      await expect(driver.status({ id: 'a', namespaceId: '', host: 'root' })).rejects.toThrow(ComputeOutage);
      await sleep(10);
    }
    expect(Date.now() - startedAt).toBeGreaterThanOrEqual(1500);
    expect(reported[2]).toMatch(/root cannot be reached.*Connection refused/s);
    watching.abort();
    await watched;
  });
});

it("forwards nothing and runs nothing else, whatever the user's config asks for", async () => {
  const wishes = `ForwardAgent yes\nRemoteForward 7000 127.0.0.1:${await freePort()}\nRequestTTY force\nRemoteCommand false
PermitLocalCommand yes\nLocalCommand touch ${host.space.folder}/ran\nLogLevel QUIET`;
  const reins = ['sh', '-c', 'ss -Hltn >/tmp/listening; exec "$@"', 'sh', ...REMOTE.reins];
  await (await openDriver({ host: 'root', reins }, wishes)).driver.hosts?.reach('root');
  // Other tests listen in this network namespace too.
  expect((await host.run('cat', '/tmp/listening')).match(/(?<=:)(22|7000)\b/g)).toEqual(['22', '22']);
  expect(existsSync(join(host.space.folder, 'ran'))).toBe(false);
});

it('writes any text as one word of a unit', async () => {
  const words = [
    '',
    ' ',
    ';',
    '%h %% %',
    '$HOME ${HOME} $$',
    `"'\\ \\n \\`,
    'a\nExecStop=/bin/false\r\t\x7f',
    'é 😀 #',
  ];
  const command = ['/bin/sh', '-c', 'printf "%s\\0" "$@" >/tmp/words', 'sh', ...words].map(quoteForUnit).join(' ');
  await host.run(
    'sh',
    '-c',
    'printf %s "$0" >/run/systemd/system/words.service',
    `[Service]\nType=oneshot\nExecStart=${command}\n`,
  );
  await host.run('systemctl', 'start', 'words.service');
  expect((await host.run('cat', '/tmp/words')).split('\0').slice(0, -1)).toEqual(words);
});

/** A control plane that can be closed, and opened again with other settings. */
function controlPlanes() {
  const database = join(scratchFolder(), 'fleet.db');
  return async (own: SshSettings) => {
    const { driver, reported } = await openDriver(own);
    const settings = { database, driver, secretKey: SECRET_KEY, apiKey: KEY, port: 0, report() {} };
    const server = await startServer({
      ...settings,
      installation: openInstallation(installation),
      timing: { pollMs: 50 },
    });
    return { api: new Api(server.url), driver, reported, close: server.close };
  };
}

async function agentIn(api: Api, namespace: string) {
  const own = await api.inNewNamespace(namespace);
  const path = (await own.createAgent()).replace('~', `/namespaces/${own.namespaceId}`);
  return { path, deploy: (values?: object) => own.deploy(path, values) };
}

async function gatewayOf(api: Api, path: string) {
  const url = await host.reach((await api.ok(`GET ${path}`)).runtime.endpoint);
  return () => askGateway(url, 'git push --force origin main');
}

async function dropConnections(): Promise<void> {
  const sessions = (await host.processes()).filter(({ args }) => /^sshd: \w+@notty/.test(args));
  await host.run('kill', '-KILL', ...sessions.map(({ pid }) => pid));
}

async function deleteAll(api: Api, ...paths: string[]): Promise<void> {
  for (const path of paths) await api.ok(`DELETE ${path}`);
  for (const path of paths) await expect.poll(() => api.status(`GET ${path}`)).toBe(404);
}

it('keeps Agents through a lost connection, a change of hosts and a power cut', async () => {
  const open = controlPlanes();
  const first = await open({ namespaces: { system: 'root', user: 'deploy', guest: 'guest', unknown: 'unknown' } });
  const [system, user, guest, unknown, homeless] = [
    await agentIn(first.api, 'system'),
    await agentIn(first.api, 'user'),
    await agentIn(first.api, 'guest'),
    await agentIn(first.api, 'unknown'),
    await agentIn(first.api, 'constructor'),
  ];
  expect(await first.api.send(`POST ${homeless.path}/deploy`)).toMatchObject({ status: 409 });
  expect(await first.api.ok(`GET ${homeless.path}/revisions`)).toEqual([]);
  expect(await Promise.all([system, user, guest, unknown].map(({ deploy }) => deploy()))).toMatchObject([
    { status: 'succeeded' },
    { status: 'succeeded' },
    { error: { code: 'LINGERING_OFF' }, warnings: [] },
    { error: { code: 'HOST_KEY_UNKNOWN' }, warnings: [] },
  ]);
  const gateways = await Promise.all([system, user].map(({ path }) => gatewayOf(first.api, path)));
  const askAll = () => Promise.all(gateways.map((ask) => ask()));
  const before = await askAll();
  expect(before).toMatchObject(Array(2).fill({ blocked: true, env: { ANTHROPIC_API_KEY: MODEL_KEY } }));
  const users = (await host.processes()).filter(({ args }) => args.includes('gateway.mjs')).map(({ user }) => user);
  expect(users.sort()).toEqual(['deploy', 'reins']);

  const logins = () => host.log.split('Accepted publickey').length;
  const loginsBefore = logins();
  await dropConnections();
  await expect.poll(logins).toBe(loginsBefore + 3);
  await first.close();
  await expect.poll(async () => (await host.processes()).filter(({ args }) => args.includes('fleet host'))).toEqual([]);
  expect(await askAll()).toEqual(before);

  // With no control plane.
  await host.boot('systemd');
  await expect
    .poll(askAll)
    .toMatchObject(before.map(({ env }) => ({ blocked: true, env: { HOME: env.HOME, ANTHROPIC_API_KEY: MODEL_KEY } })));

  const second = await open({ host: 'guest' });
  await host.run('kill', '-KILL', `${(await askAll())[1]?.pid}`);
  await second.api.until(user.path, { host: 'deploy', runtime: { state: 'ready', restarts: 1 } });
  await deleteAll(second.api, ...[system, user, guest, unknown].map(({ path }) => path));
  await second.close();
  await expect.poll(inventory).toEqual([]);
});

it('supervises by itself where there is no systemd, and makes no call while idle', async () => {
  await host.boot('none');
  const { api, close } = await controlPlanes()({ host: 'root', runAs: 'guest', openclaw: ['/home/guest/openclaw'] });
  const { path, deploy } = await agentIn(api, 'team');
  expect(await deploy()).toMatchObject({ error: { code: 'RUNTIME_NOT_INSTALLED' } });
  chmodSync(host.write('guest', 'openclaw', '#!/bin/sh\nexec node /opt/gateway.mjs "$@"\n'), 0o700);
  host.write('guest', '.config/reins/agents.env', 'OPENAI_API_KEY=x');
  expect(await deploy()).toMatchObject({ error: { code: 'MODEL_KEY_MISSING' } });
  const keys = host.write('guest', '.config/reins/agents.env', 'ANTHROPIC_API_KEY=k3y\nBOUND_SECRET=the-operators-own');
  chmodSync(keys, 0o644);
  expect(await deploy()).toMatchObject({ error: { code: 'MODEL_KEY_EXPOSED' } });
  chmodSync(keys, 0o600);
  expect(await deploy(valuesOf('alone'))).toMatchObject({ status: 'succeeded' });
  expect((await api.ok(`GET ${path}/logs`)).lines).toContain('gateway alone with ••• and •••');
  expect(host.files().filter((file) => file.endsWith('environment.key'))).toEqual([]);

  const ask = await gatewayOf(api, path);
  const before = await ask();
  await dropConnections();
  await expect.poll(() => api.status(`GET ${path}/logs`)).toBe(200);
  expect(await ask()).toEqual(before);

  // The host looks at its Agents every 2 seconds.
  const traffic = async () =>
    (await host.run('ss', '-Htin', 'sport = :22')).match(/bytes_(sent|received):\d+/g)?.join();
  const isQuiet = async () =>
    (await traffic()) === (await sleep(2500).then(traffic)) && (await traffic()) !== undefined;
  await expect.poll(isQuiet).toBe(true);

  await host.cutPower();
  await api.until(path, { runtime: { state: 'unknown' } });
  expect(await api.send(`GET ${path}/logs`)).toMatchObject({ status: 503, text: expect.stringContaining('root') });
  await host.boot('none');
  await api.until(path, { runtime: { state: 'ready' } });
  expect(await ask()).toMatchObject({ blocked: true, behaviour: 'alone' });
  await deleteAll(api, path);
  await close();
});
