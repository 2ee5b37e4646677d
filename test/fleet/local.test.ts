// The local Compute, with the real launcher, daemon and plugin around a stand-in gateway.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { projectRoot } from '../../src/config/repository.ts';
import { DaemonClient } from '../../src/daemon/client.ts';
import { LocalDriver } from '../../src/fleet/compute/local/index.ts';
import { dataFolder } from '../../src/fleet/data-folder.ts';
import { namesIn } from '../../src/fleet/runtime/folder.ts';
import { appendToLog, masking, readLog } from '../../src/fleet/runtime/log.ts';
import { PLAIN_PATH } from '../support/command.ts';
import { eventOf, providerOf, stepOf } from '../support/policy.ts';
import { killAndWait } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';
import { Api, fleetPolicy, startPlane, valuesOf } from './support/api.ts';
import { describeDriver } from './support/driver-contract.ts';
import { askGateway, Machine } from './support/machine.ts';

describeDriver('local', async () => {
  const machine = new Machine();
  const listed = (folder: string) => namesIn(join(machine.data, folder));
  return {
    driver: machine.driver,
    installation: { compute: 'local' },
    auth: 'api_key',
    inventory: async () => [...listed('agents'), ...listed('ports')],
    exposed: async () => machine.processes.join('\n'),
  };
});

const CANARY = 'c4n4ry9z';
const DANGEROUS = 'git push --force origin main';

it('runs a gateway under its policy, restarts it, puts it back, and removes all of it', async () => {
  const machine = new Machine();
  execFileSync('git', ['init', '--quiet', machine.root], { env: { PATH: PLAIN_PATH } });
  const { api } = await startPlane({ driver: machine.driver });
  const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: CANARY });
  const fields = { harnessAuth: { method: 'api_key', source }, initialWorkspaceFiles: { 'SOUL.md': 'Be brief.' } };
  const agent = await api.createAgent('helper', fields);
  const folder = machine.folderOf(agent);
  expect(await api.deploy(agent)).toMatchObject({ status: 'succeeded' });
  const { runtime, activeRevisionId, workspaceSetup } = await api.ok(`GET ${agent}`);
  expect([runtime.livePolicy.name, workspaceSetup]).toEqual(['default', 'completed']);

  const { pid, env, blocked } = await askGateway(runtime.endpoint, DANGEROUS);
  expect([blocked, (await askGateway(runtime.endpoint, 'ls')).blocked]).toEqual([true, false]);
  const { apiKey, secretKey } = dataFolder(machine.data, {});
  for (const command of [`cat ${apiKey}`, `cat ${secretKey}`]) {
    expect((await askGateway(runtime.endpoint, command)).blocked, command).toBe(true);
  }
  expect(env).toMatchObject({ ANTHROPIC_API_KEY: CANARY, HOME: join(folder, 'home') });
  expect(env.PRIVATE).toBeUndefined();
  expect(machine.processes.join()).not.toContain(CANARY);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(CANARY))).toEqual([]);
  const { lines, cursor } = await api.ok(`GET ${agent}/logs`);
  expect(lines).toContain('gateway serve with ••• and undefined');
  expect((await api.ok(`GET ${agent}/logs?cursor=${cursor}`)).lines).not.toContain(
    'gateway serve with ••• and undefined',
  );

  const workspace = join(folder, 'home/.openclaw/workspace');
  expect(projectRoot(workspace)).toBe(workspace);
  const soul = join(workspace, 'SOUL.md');
  expect(readFileSync(soul, 'utf8')).toBe('Be brief.');
  writeFileSync(soul, 'Edited.');
  const daemonPid = () => DaemonClient.of(join(folder, 'home/.local/state/reins'))?.card.pid;
  await killAndWait(daemonPid() ?? expect.fail('No daemon runs.'));
  await expect
    .poll(() => machine.driver.status({ id: basename(agent) }))
    .toMatchObject({ state: 'ready', restarts: 0 });
  await killAndWait(pid);
  await api.until(agent, { runtime: { state: 'ready', restarts: 1 } });
  await killAndWait(JSON.parse(readFileSync(join(folder, 'supervisor.json'), 'utf8')).pid);
  await api.until(agent, { runtime: { state: 'ready', restarts: 0 } });
  expect(machine.liveGateways).toHaveLength(1);

  expect(await api.deploy(agent, valuesOf('crash'))).toMatchObject({ error: { code: 'RUNTIME_START_FAILED' } });
  expect(await askGateway(runtime.endpoint, DANGEROUS)).toMatchObject({ behaviour: 'serve', blocked: true });
  await expect.poll(() => readdirSync(join(folder, 'revisions'))).toEqual([activeRevisionId]);
  expect(readFileSync(soul, 'utf8')).toBe('Edited.');

  await api.ok(`DELETE ${agent}`);
  await expect.poll(() => api.status(`GET ${agent}`)).toBe(404);
  expect([existsSync(folder), readdirSync(join(machine.data, 'ports')), machine.liveGateways]).toEqual([false, [], []]);
  await expect.poll(() => machine.processes).toEqual([]);
}, 120_000);

it('says so when OpenClaw is not installed', async () => {
  const folder = scratchFolder();
  const { api } = await startPlane({ driver: new LocalDriver(folder, {}, { PATH: folder }) });
  expect(await api.deploy(await api.createAgent())).toMatchObject({ error: { code: 'RUNTIME_NOT_INSTALLED' } });
});

it('masks every form of a Secret in a log, and follows the log when it is set aside', async () => {
  const file = join(scratchFolder(), 'log');
  const masked = masking(['a"b&c', '{\r\n  line-of-a-key\r\n}', '']);
  const log = { write: (line: string) => appendToLog(file, masked(line)) };
  for (const line of ['a"b&c', '{"key":"a\\"b&c"}', '?key=a%22b%26c', 'line-of-a-key']) log.write(line);
  const { lines, cursor } = await readLog(file, { tail: 9 });
  expect(lines).toEqual(['•••', '{"key":"•••"}', '?key=•••', '•••']);
  log.write('x'.repeat(9 << 20));
  log.write('after');
  expect((await readLog(file, { tail: 9, cursor })).lines).toEqual(['after']);
});

it('does not count a gateway as ready whose hooks are not live', async () => {
  const machine = new Machine();
  const { api } = await startPlane({ driver: machine.driver });
  const agent = await api.createAgent('helper', {}, valuesOf('no-plugin'));
  await api.ok(`POST ${agent}/deploy`);
  const status = () => machine.driver.status({ id: basename(agent) });
  await expect
    .poll(async () => (await fetch(`${(await status()).endpoint}/readyz`)).ok, { timeout: 50_000 })
    .toBe(true);
  expect(await status()).toMatchObject({ state: 'starting' });
});

it('reloads a policy in the same process, and keeps it when the next fails there', async () => {
  const machine = new Machine();
  const { api } = await startPlane({ driver: machine.driver });
  const { id: policyId } = await api.ok('POST ~/policies', { name: 'own', text: fleetPolicy({ events: {} }) });
  const policy = `~/policies/${policyId}`;
  const agent = await api.createAgent('helper', { policyId });
  await api.deploy(agent);
  const { endpoint } = (await api.ok(`GET ${agent}`)).runtime;
  expect((await askGateway(endpoint, DANGEROUS)).blocked).toBe(false);

  await api.ok(`PATCH ${policy}`, { text: fleetPolicy() });
  await api.until(policy, { rollout: { status: 'succeeded' } });
  expect((await askGateway(endpoint, DANGEROUS)).blocked).toBe(true);

  const events = { 'tool.before': eventOf([stepOf('broken', 'check', ['block'], 'block')]) };
  await api.ok(`PATCH ${policy}`, { text: fleetPolicy({ providers: { broken: providerOf(['false']) }, events }) });
  await api.until(policy, { rollout: { status: 'halted', error: { code: 'POLICY_REFUSED' } } });
  expect(await api.deploy(agent)).toMatchObject({ error: { code: 'POLICY_REFUSED' } });
  expect((await api.ok(`GET ${agent}`)).runtime.livePolicy).toMatchObject({ name: 'own', version: 2 });
  expect((await askGateway(endpoint, DANGEROUS)).blocked).toBe(true);
  expect(machine.gateways).toHaveLength(1);
}, 120_000);

it('resumes a deploy after kill -9 at each step, with no orphan and no duplicate', async () => {
  const machine = new Machine();
  const first = await machine.replica();
  const api = await new Api(first.url).inNewNamespace();
  const agent = await api.createAgent();
  await api.deploy(agent);
  await api.setValues(agent, valuesOf('second'));
  const { id } = await api.ok(`POST ${agent}/deploy`);
  first.child.kill('SIGKILL');

  const steps = [
    'during prepare',
    'after prepare',
    'during activate',
    'after activate',
    'ready',
    'before retire',
  ] as const;
  for (const dieAt of steps) {
    expect((await (await machine.replica({ dieAt })).done).signal, dieAt).toBe('SIGKILL');
    expect(machine.liveGateways.length, dieAt).toBeLessThanOrEqual(1);
  }
  const last = await machine.replica({ dieAt: 'during delete' });
  const resumed = api.at(last.url);
  expect(await resumed.ended(agent, id)).toMatchObject({ status: 'succeeded' });
  const { pid, behaviour } = await askGateway((await resumed.ok(`GET ${agent}`)).runtime.endpoint);
  expect([behaviour, machine.liveGateways, machine.gateways.length]).toEqual(['second', [pid], 2]);
  await expect.poll(() => machine.processes.filter((line) => line.includes('supervise'))).toHaveLength(1);
  await expect.poll(() => readdirSync(join(machine.folderOf(agent), 'revisions'))).toEqual([id]);

  await resumed.ok(`DELETE ${agent}`);
  await last.done;
  const after = api.at((await machine.replica()).url);
  await expect.poll(() => after.status(`GET ${agent}`)).toBe(404);
  await expect.poll(() => [...machine.processes, ...machine.liveGateways]).toEqual([]);
}, 240_000);
