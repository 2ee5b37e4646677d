// The Docker Compute on a real Engine. The tests share it, and each leaves it empty.
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { docker } from '../../src/fleet/compute/docker/compute.ts';
import type { DockerSettings } from '../../src/fleet/compute/docker/settings.ts';
import { startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import type { Sent } from '../fleet/support/api.ts';
import { describeDriver } from '../fleet/support/driver-contract.ts';
import { Machine } from '../fleet/support/machine.ts';
import {
  BLOCKED_ROWS,
  DEDICATED_SCRIPTS,
  dedicatedValues,
  expectGoverned,
  MODEL_KEY,
  WORKSPACE_FILES,
} from './support/dedicated-codex.ts';
import { DockerEngine } from './support/docker.ts';
import { runJourney } from './support/fleet-journey.ts';
import { IMAGES } from './support/images.ts';

const INSTALLATION = { compute: 'docker' } as const;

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
    reach: async (id) => engine.reach((await driver.status({ id, namespaceId: '' })).endpoint ?? ''),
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

  it('runs OpenClaw', async () => {
    const site = { auth: 'api_key', workspace: '/home/node/workspace' } as const;
    await runJourney({ ...site, ...(await serve()), modelUrl: (url) => engine.offer(url) });
    expect(await engine.inventory()).toEqual([]);
  }, 900_000);

  it('runs dedicated Codex, whose Harness alone has the model key and no published port', async () => {
    const model = await startScriptedModel(DEDICATED_SCRIPTS);
    onTestFinished(model.close);
    const { machine, reach } = await serve();
    const helper = {
      ...{ configuration: 'base', executionMode: 'dedicated', initialWorkspaceFiles: WORKSPACE_FILES },
      harnessAuth: { method: 'api_key', secret: 'model' },
    };
    const base = { values: dedicatedValues(await engine.offer(model.url)), secretBindings: { BOUND_SECRET: 'bound' } };
    const secrets = { model: { env: 'MODEL_KEY' }, bound: { env: 'BOUND' } };
    const manifest = { namespace: 'support', secrets, configurations: { base }, agents: { helper } };
    machine.write({ 'fleet.yaml': JSON.stringify({ apiVersion: 'reins/v1alpha1', ...manifest }) });
    const { status, stderr } = await machine.fleet(['apply', '-f', 'fleet.yaml'], { MODEL_KEY, BOUND: 'dummy-bound' });
    const { stdout: log } = await machine.fleet(['logs', 'helper']);
    expect(status, stderr + log).toBe(0);
    expect(log).toContain('harness: reins: starting');

    const [[gateway], [harness]] = [
      await engine.inspect('reins.role=gateway'),
      await engine.inspect('reins.role=harness'),
    ];
    const has = (value: string) => [gateway, harness].map((each) => JSON.stringify(each).includes(value));
    expect([...has(MODEL_KEY), ...has('dummy-bound')]).toEqual([false, true, true, false]);
    expect(harness).toMatchObject({ HostConfig: CONFINED });
    expect(harness.NetworkSettings.Ports).toEqual({});

    const agent = JSON.parse((await machine.fleet(['get', 'agent', 'helper', '--json'])).stdout);
    await expectGoverned(await reach(agent), model);
    await machine.fleet(['stop', 'helper']);
    const { stdout: rows } = await machine.fleet(['audit', '--verdict', 'blocked', '--json']);
    expect(
      rows
        .trim()
        .split('\n')
        .map((row) => JSON.parse(row)),
    ).toMatchObject(BLOCKED_ROWS);
    await machine.fleet(['delete', 'agent', 'helper']);
    expect(await engine.inventory()).toEqual([]);
  }, 900_000);
});
