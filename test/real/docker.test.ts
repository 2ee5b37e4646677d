// The Docker Compute on a real Engine. The tests share it, and each leaves it empty.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { docker } from '../../src/fleet/compute/docker/compute.ts';
import type { DockerSettings } from '../../src/fleet/compute/docker/settings.ts';
import { describeDriver } from '../fleet/support/driver-contract.ts';
import { Machine } from '../fleet/support/machine.ts';
import { DockerEngine } from './support/docker.ts';
import { runJourney } from './support/fleet-journey.ts';
import { IMAGES } from './support/images.ts';

const INSTALLATION = { compute: 'docker' } as const;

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

it('runs the real OpenClaw', async () => {
  await engine.load('openclaw');
  const machine = new Machine();
  await machine.serve({ ...INSTALLATION, docker: { image: IMAGES.openclaw } }, { DOCKER_HOST: engine.host });
  await runJourney({
    machine,
    auth: 'api_key',
    modelUrl: (url) => engine.offer(url),
    async reach({ runtime }) {
      const { stdout } = await machine.fleet(['token', 'helper']);
      return { url: await engine.reach(runtime.endpoint), headers: { authorization: `Bearer ${stdout.trim()}` } };
    },
  });
  expect(await engine.inventory()).toEqual([]);
}, 900_000);
