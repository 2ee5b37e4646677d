// The Docker Compute on a real Engine. The tests share it, and each leaves it empty.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openInstallation } from '../../src/fleet/admission/index.ts';
import { docker } from '../../src/fleet/compute/docker/compute.ts';
import type { DockerSettings } from '../../src/fleet/compute/docker/settings.ts';
import { ComputeOutage, type RuntimeDriver } from '../../src/fleet/compute/driver.ts';
import { packageFile } from '../../src/process/installation.ts';
import { type Sent, startPlane } from '../fleet/support/api.ts';
import { dedicatedWorkload } from '../fleet/support/dedicated.ts';
import { describeDriver } from '../fleet/support/driver-contract.ts';
import { askGateway, Machine } from '../fleet/support/machine.ts';
import { writeFiles } from '../support/scratch.ts';
import { BLOCKED_ROWS, BOUND_SECRET, deployDedicated, MODEL_KEY } from './support/dedicated-codex.ts';
import { DockerEngine } from './support/docker.ts';
import { certificates, startRegistry, startTlsFront } from './support/docker-peers.ts';
import { runJourney } from './support/fleet-journey.ts';
import { IMAGES } from './support/images.ts';
import { pinned } from './support/programs.ts';

const INSTALLATION = { compute: 'docker' } as const;

const TIMING = { pollMs: 100 };
const PATIENCE = { timeout: 180_000, interval: 100 };
const LIMITS = { memoryMiB: 2048, cpus: 1, processes: 512 };
const CONFINED = {
  ...{ ReadonlyRootfs: true, Privileged: false, CapDrop: ['ALL'], SecurityOpt: ['no-new-privileges'] },
  LogConfig: { Config: { 'max-size': '8m', 'max-file': '2' } },
};

let engine: DockerEngine;

beforeAll(async () => {
  engine = await DockerEngine.open();
  await engine.load('standIn');
});
afterAll(() => engine?.space.close());

async function openDriver(settings: Partial<DockerSettings> = {}, env = {}) {
  const reported: unknown[] = [];
  const own = { image: IMAGES.standIn, host: engine.host, ...settings };
  const report = (failure: unknown) => reported.push(failure);
  const driver = await docker.open({ own, env, report, installation: INSTALLATION, folder: '/', dataFolder: '/' });
  return { driver, reported };
}

describeDriver('Docker', async () => {
  const { driver } = await openDriver();
  return {
    driver,
    installation: INSTALLATION,
    auth: 'api_key',
    reach: (_, endpoint) => engine.reach(endpoint),
    inventory: () => engine.inventory(),
    async exposed() {
      const containers = await engine.inspect();
      const logs = await Promise.all(containers.map(({ Id }) => engine.docker('logs', Id)));
      const bundles = await engine.space.run(['sh', '-c', 'cat data/volumes/*/_data/*.json; ps -ww -eo args']);
      const described = JSON.stringify(containers, (key, value) => (key === 'Env' ? undefined : value));
      return [described, logs, bundles, engine.space.log('dockerd'), engine.space.log('containerd')].join();
    },
  };
});

/** An installation of its own, with one Agent that serves. */
async function install(driver: RuntimeDriver) {
  const { api, reported } = await startPlane({ driver, installation: openInstallation(INSTALLATION), timing: TIMING });
  const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'dummy-model-key' });
  const path = await api.createAgent('helper', { harnessAuth: { method: 'api_key', source } });
  const read = () => api.ok(`GET ${path}`);
  const until = (runtime: object) => expect.poll(read, PATIENCE).toMatchObject({ runtime });
  async function deploy() {
    const deployment = await api.ended(path, (await api.ok(`POST ${path}/deploy`)).id, PATIENCE.timeout);
    expect(deployment, JSON.stringify(deployment.error)).toMatchObject({ status: 'succeeded' });
    return (await read()).runtime.endpoint;
  }
  async function remove() {
    await api.ok(`DELETE ${path}`);
    await expect.poll(() => api.status(`GET ${path}`), PATIENCE).toBe(404);
  }
  const [endpoint, agent] = [await deploy(), await read()];
  const container = async () => (await engine.inspect(`reins.agent=${agent.id}`, 'reins.use=serve'))[0];
  return { api, path, agent, endpoint, reported, until, deploy, remove, container };
}

it('confines the Agents of two installations, and brings them through faults', async () => {
  const front = await startTlsFront(engine);
  const [direct, remote] = [await openDriver(), await openDriver({ host: undefined, limits: LIMITS }, front.env)];
  const [one, other] = await Promise.all([install(remote.driver), install(direct.driver)]);
  const runOf = async (endpoint: string) => (await askGateway(await engine.reach(endpoint))).run;

  // The settings are in force.
  const [own, foreign] = [await one.container(), await other.container()];
  const inside = (...argv: string[]) => engine.docker('exec', own.Id, ...argv);
  expect(own.HostConfig).toMatchObject({ ...CONFINED, Memory: 2 ** 31, NanoCpus: 1e9, PidsLimit: 512 });
  expect(Object.values(own.NetworkSettings.Ports)).toEqual([
    [{ HostIp: '127.0.0.1', HostPort: new URL(one.endpoint).port }],
  ]);
  expect(await inside('cat', '/proc/1/status')).toMatch(
    /tini.*Uid:\s1000.*CapBnd:\s0+\n.*NoNewPrivs:\s1.*Seccomp:\s2/s,
  );
  const writable = 'for path in /usr /etc/reins /etc/reins/aw.yaml /tmp ~; do test -w $path && echo $path; done';
  expect(await inside('bash', '-c', writable)).toBe('/tmp\n/home/node\n');
  const addresses = [own, foreign].map((each) => Object.values<Sent>(each.NetworkSettings.Networks)[0].IPAddress);
  const reachable = 'for host; do timeout 2 bash -c ": </dev/tcp/$host/18789" && echo $host; done; true';
  expect(await inside('bash', '-c', reachable, 'bash', ...addresses)).toBe(`${addresses[0]}\n`);

  // While it serves, the control plane asks nothing.
  async function callsInAWhile() {
    const before = front.calls();
    await sleep(3000);
    return front.calls() - before;
  }
  await expect.poll(callsInAWhile, PATIENCE).toBe(0);

  // An image that cannot be had, or cannot run Reins, is found before anything is stopped.
  const [registry, run] = [await startRegistry(engine), await runOf(one.endpoint)];
  const next = { ...dedicatedWorkload({}, {}), agent: one.agent };
  const prepareWith = async (image: string) => {
    const { driver } = await openDriver({ image });
    while ((await driver.prepare(next)) === 'waiting') await sleep(100);
  };
  const unavailable = (cause: string) => ({ code: 'IMAGE_UNAVAILABLE', message: expect.stringContaining(cause) });
  await expect(prepareWith(`${registry}/missing:1`)).rejects.toMatchObject(unavailable('does not have it'));
  await expect(prepareWith('127.0.0.1:1/unreachable')).rejects.toMatchObject(unavailable('the pull failed'));
  await expect(prepareWith(`${registry}/busy`)).rejects.toMatchObject({
    code: 'COMPUTE_UNAVAILABLE',
    message: expect.stringContaining('throttling'),
  });
  await expect(prepareWith(`${registry}/empty`)).rejects.toMatchObject({ code: 'RUNTIME_NOT_INSTALLED' });
  expect(await runOf(one.endpoint)).toBe(run);
  expect(await one.deploy()).toBe(one.endpoint);

  // The Engine brings an Agent back by itself, and the control plane one that was removed while it could not see.
  front.cut(true);
  await expect(remote.driver.status(one.agent)).rejects.toThrow('cannot be reached');
  await one.until({ state: 'unknown', error: { code: 'COMPUTE_UNAVAILABLE' } });
  await engine.stop();
  await expect(direct.driver.status(one.agent)).rejects.toThrow('Is it running?');
  await engine.start();
  await expect.poll(() => direct.driver.status(one.agent), PATIENCE).toMatchObject({ state: 'ready' });
  await engine.docker('rm', '--force', (await one.container()).Id);
  // Another program has taken its port meanwhile.
  await engine.space.offer(Number(new URL(one.endpoint).port));
  front.cut(false);
  await one.until({ state: 'ready', endpoint: expect.not.stringContaining(one.endpoint) });
  await other.until({ state: 'ready', endpoint: other.endpoint });

  const stays = await runOf(other.endpoint);
  await one.remove();
  expect(await runOf(other.endpoint)).toBe(stays);
  await other.remove();
  expect(await engine.inventory()).toEqual([]);
  // What they reported while the Engine was away is expected.
  for (const { reported } of [one, other]) reported.length = 0;
  expect(remote.reported).toContainEqual(expect.any(ComputeOutage));
}, 900_000);

it('refuses an Engine whose certificate is not that of its authority', async () => {
  const { env } = await startTlsFront(engine);
  const opened = openDriver({ host: undefined }, { ...env, DOCKER_CERT_PATH: certificates() });
  await expect(opened).rejects.toThrow('TLS failed');
});

// With no registry to reach, its apt-get and npm are stand-ins that say what they were asked for.
it('builds the Dockerfile into an image like those of the tests, with the pinned programs', async () => {
  const base = join(engine.space.folder, 'base');
  writeFiles(base, {
    Dockerfile: `FROM ${IMAGES.standIn}
      USER 0
      COPY installer /usr/bin/npm
      RUN chmod +x /usr/bin/npm && ln -s npm /usr/bin/apt-get && mkdir -p /modules/openclaw/dist/extensions
      RUN ln -sf /usr/bin/npm /usr/local/bin/openclaw
      WORKDIR /
      ENTRYPOINT []`,
    installer: `#!/bin/sh
      case "$1 $2" in
        pack*) echo packed $(ls -A) | tee /package/reins-0.tgz ;;
        root*) echo /modules ;;
        'install --prefix') echo "$@"; mkdir -p "$3/node_modules/@openclaw/codex" ;;
        *) echo "$@" ;;
      esac`,
  });
  await engine.docker('build', '--network=none', '--tag=reins.test/base', base);
  const options = ['--network=none', '--tag=reins.test/built', '--build-arg=BASE=reins.test/base'];
  const said = await engine.docker('build', ...options, '--file', packageFile('deploy/Dockerfile'), packageFile(''));
  const { dependencies } = JSON.parse(readFileSync(pinned('package.json'), 'utf8'));
  for (const name of ['openclaw', '@openai/codex', '@openclaw/codex'])
    expect(said).toContain(` ${name}@${dependencies[name]}`);
  expect(said, 'OpenClaw runs once before it gets its plugin').toMatch(/^--version$.*^install --prefix/ms);
  const packed = /^packed (.*)/m.exec(said)?.[1]?.split(' ');
  expect(packed).toContain('src');
  expect(packed?.filter((name) => ['.git', 'node_modules', 'test'].includes(name))).toEqual([]);
  const [built, tested] = JSON.parse(await engine.docker('image', 'inspect', 'reins.test/built', IMAGES.standIn));
  const { User, Env, WorkingDir, Entrypoint, Cmd } = tested.Config;
  expect(built.Config).toMatchObject({ User, Env, WorkingDir, Entrypoint, Cmd });
});

describe('with the real programs', () => {
  beforeAll(() => engine.load('codex'), 900_000);

  async function serve() {
    const machine = new Machine();
    await machine.serve({ ...INSTALLATION, docker: { image: IMAGES.codex } }, { DOCKER_HOST: engine.host });
    async function reach({ runtime }: Sent) {
      const { stdout } = await machine.fleet(['token', 'helper']);
      return { url: await engine.reach(runtime.endpoint), headers: { authorization: `Bearer ${stdout.trim()}` } };
    }
    return { machine, reach };
  }

  it('runs dedicated Codex, whose Harness alone has the model key and no published port', async () => {
    const deployed = await deployDedicated((await serve()).machine, (url) => engine.offer(url));

    const [[gateway], [harness]] = [
      await engine.inspect('reins.role=gateway'),
      await engine.inspect('reins.role=harness'),
    ];
    const has = (value: string) => [gateway, harness].map((each) => JSON.stringify(each).includes(value));
    expect([...has(MODEL_KEY), ...has(BOUND_SECRET)]).toEqual([false, true, true, false]);
    expect(harness).toMatchObject({ HostConfig: CONFINED });
    expect(harness.NetworkSettings.Ports).toEqual({});

    await deployed.takeTurn(await engine.reach(deployed.endpoint));
    await deployed.fleet('stop', 'helper');
    expect(await deployed.blockedRows()).toMatchObject(BLOCKED_ROWS);
    await deployed.fleet('delete', 'agent', 'helper');
    expect(await engine.inventory()).toEqual([]);
  }, 900_000);

  it('runs OpenClaw', async () => {
    const site = { auth: 'api_key', workspace: '/home/node/workspace' } as const;
    await runJourney({ ...site, ...(await serve()), modelUrl: (url) => engine.offer(url) });
    expect(await engine.inventory()).toEqual([]);
  }, 900_000);
});
