import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { reins, reinsAtTerminal } from '../support/command.ts';
import { jsonLines } from '../support/workspace.ts';
import { fleetPolicy, KEY, startPlane } from './support/api.ts';
import { askGateway, Machine } from './support/machine.ts';

const CANARY = 'c4n4ry9z';

const MANIFEST = `apiVersion: reins/v1alpha1
namespace: support
secrets:
  model-key: {env: MODEL_KEY}
policies:
  strict: {file: aw.yaml}
configurations:
  base: {file: openclaw.json}
agents:
  helper:
    configuration: base
    policy: strict
    harnessAuth: {method: api_key, secret: model-key}
`;

const openclawJson = (behaviour: string, model = 'anthropic/claude-sonnet-5') =>
  `\uFEFF// As people write it.\r\n{agents: {defaults: {model: '${model}'}}, meta: {behaviour: '${behaviour}'},}\r\n`;

const FILES = { 'fleet.yaml': MANIFEST, 'aw.yaml': fleetPolicy(), 'openclaw.json': openclawJson('one') };

it('takes an Agent from apply to delete, across a restart of the control plane', async () => {
  const machine = new Machine();
  machine.write(FILES);
  await reins(['init', 'openclaw', '--force'], { cwd: machine.root });
  expect(readFileSync(join(machine.root, 'aw.yaml'), 'utf8')).toContain('redact');
  const first = await machine.serve();
  for (const file of ['api.key', 'secret.key', 'fleet.db'])
    expect(statSync(join(machine.data, file)).mode & 0o077).toBe(0);
  const fleet = (line: string) => machine.fleet(line.split(' '), { MODEL_KEY: CANARY });

  const applied = await fleet('apply -f fleet.yaml');
  expect(applied, applied.stderr).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/is starting\n.*1 is ready/),
  });
  first.child.kill();
  const { status, stdout, stderr } = await first.done;
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).not.toContain(readFileSync(join(machine.data, 'api.key'), 'utf8').trim());
  expect((await fleet('get')).stderr).toContain('No control plane');
  await machine.serve();
  expect((await fleet('get')).stdout).toMatch(/helper +ready +1 +strict v1 +0 +http/);
  expect((await fleet('logs helper')).stdout).toContain('gateway one with •••');
  expect(machine.gateways).toHaveLength(1);

  machine.write({ 'openclaw.json': openclawJson('crash') });
  expect(await fleet('apply -f fleet.yaml')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('helper: It ended'),
  });
  expect((await fleet('rollback helper --to 1')).stdout).toContain('revision 3 is ready');
  expect((await fleet('get revisions helper')).stdout).toMatch(/1 +succeeded.*\n2 +failed.*\n3 +succeeded/);
  expect((await fleet('stop helper')).stdout).toBe('helper: stopped\n');
  expect(machine.liveGateways).toEqual([]);
  expect((await fleet('delete agent helper')).status).toBe(0);
  expect((await fleet('get agents --json')).stdout).toBe('[]\n');
}, 180_000);

it("reads the audit across Namespaces, and lets a person answer an Agent's block", async () => {
  const machine = new Machine();
  machine.write({ ...FILES, 'sales.yaml': MANIFEST.replace('support', 'sales') });
  await machine.serve();
  const fleet = (line: string) => machine.fleet(line.split(' '), { MODEL_KEY: CANARY });
  const gatewayOf = async (file: string, namespace: string) => {
    await fleet(`apply -f ${file}`);
    const { endpoint } = JSON.parse((await fleet(`get agent helper -n ${namespace} --json`)).stdout).runtime;
    return (command: string) => askGateway(endpoint, command);
  };
  const [support, sales] = await Promise.all([gatewayOf('fleet.yaml', 'support'), gatewayOf('sales.yaml', 'sales')]);
  const push = 'git push --force origin main';
  for (const ask of [support, sales, support]) await ask(push);
  const { env } = await sales('ls');
  expect((await fleet('token helper -n sales')).stdout).toBe(`${env.OPENCLAW_GATEWAY_TOKEN}\n`);
  expect((await fleet('token helper -n support')).stdout).not.toContain(env.OPENCLAW_GATEWAY_TOKEN);

  const audited = async (options: string) =>
    jsonLines<{ namespace: string }>((await fleet(`audit --json ${options}`)).stdout).map((row) => row.namespace);
  expect(await audited('--verdict blocked')).toEqual(['support', 'sales', 'support']);
  expect(await audited('--verdict blocked --last 2')).toEqual(['sales', 'support']);
  expect(await audited('helper -n sales --tool exec --since 1h')).toEqual(['sales', 'sales']);
  expect((await fleet('audit')).stdout).toMatch(/sales +helper +tool.before +exec +blocked +\S+/);

  const allow = (args: string[], input = '') =>
    reinsAtTerminal(['fleet', 'allow', 'helper', ...args, '-n', 'sales', '--data', machine.data], { cwd: '/', input });
  const [, id = ''] = /([0-9a-f]{8}) .*git push/.exec((await allow([])).stdout) ?? [];
  expect((await fleet(`allow helper ${id} -n sales --yes`)).stderr).toContain('Only a person');
  expect([(await allow([id], 'n\n')).status, (await sales(push)).blocked]).toEqual([1, true]);
  expect(await allow([id], 'y\n')).toMatchObject({ status: 0, stdout: expect.stringContaining(push) });
  expect([(await support(push)).blocked, (await sales(push)).blocked]).toEqual([true, false]);
  expect((await fleet('get changes -n sales')).stdout).toMatch(/agent.allow +ok/);
}, 120_000);

it('applies all or nothing, repeatably, and shows a dry run as a diff', async () => {
  const machine = new Machine();
  machine.write(FILES);
  const { api, driver } = await startPlane();
  const fleet = (line: string, MODEL_KEY = CANARY) =>
    machine.fleet(line.split(' '), { MODEL_KEY, REINS_URL: api.url, REINS_API_KEY: KEY });
  const changed = async (key?: string) =>
    (await fleet('apply -f fleet.yaml', key)).stdout.split('\n').filter((line) => /^\w+ \S+: (?!unchanged)/.test(line));

  expect((await fleet('apply -f fleet.yaml --dry-run')).stdout).toContain('agent helper: would be deployed');
  expect(await api.ok('GET /namespaces')).toHaveLength(1);
  expect(await changed()).toHaveLength(6);
  expect(await changed()).toEqual([]);

  machine.write({ 'openclaw.json': openclawJson('two') });
  const { stdout } = await fleet('apply -f fleet.yaml --dry-run', `${CANARY}2`);
  expect(stdout).toMatch(/model-key: would be updated.*- +"behaviour": "one"\n +\+ +"behaviour": "two"/s);
  expect(stdout).not.toContain(CANARY);

  machine.write({ 'openclaw.json': openclawJson('two', CANARY) });
  const refused = await fleet('apply -f fleet.yaml', 'another');
  expect([refused.status, refused.stderr.includes(CANARY)]).toEqual([1, false]);
  expect(refused.stderr).toContain('configurations.base.agents.defaults.model: ');

  machine.write({ ...FILES, 'aw.yaml': `${fleetPolicy()}\n# Changed.` });
  expect(await changed()).toEqual(['policy strict: updated']);
  expect(await changed('another')).toEqual(['secret model-key: updated', 'agent helper: deployed']);
  machine.write({ 'fleet.yaml': `${MANIFEST}    state: stopped\n` });
  expect(await changed('another')).toEqual(['agent helper: stopped']);
  expect(driver.running.size).toBe(0);

  expect((await fleet('apply -f fleet.yaml', '')).stderr).toMatch(/^fleet.yaml:4:3: error: secrets.model-key/);
  expect((await fleet('get')).stderr).toContain('--namespace');
  const reader = api.withKey((await fleet('key reader -n support')).stdout.trim());
  expect(await reader.ok('GET /namespaces')).toMatchObject([{ name: 'support' }]);
  await fleet('delete key reader');
  expect(await reader.status('GET /namespaces')).toBe(401);
}, 120_000);

it('refuses to serve what it has no driver for, or a database that it cannot use', async () => {
  const machine = new Machine();
  machine.write({
    'own.yaml': 'compute: custom',
    'more.yaml': [
      ...['local: {opencalw: [x]}', 'ssh: {}', 'sandbox: {id: shell}'],
      ...['network: {repositoryCredentials: {}}', 'harnesses: {openclaw: [dedicated]}'],
    ].join('\n'),
  });
  const serve = (file: string) => machine.fleet(['serve', '--installation', file]);
  expect(await serve('own.yaml')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('1:10: error: compute:'),
  });
  const { status, stderr } = await serve('more.yaml');
  expect([status, ...(stderr.match(/(?<=more.yaml:)\d+|(?<=error: )[\w.]+/g) ?? [])].join(' ')).toBe(
    '1 1 local.opencalw 2 ssh 3 sandbox 4 network.repositoryCredentials 5 harnesses.openclaw',
  );
  const nowhere = `postgres://user:${CANARY}@/fleet?host=${machine.root}`;
  const failed = await machine.fleet(['serve', '--database', nowhere]);
  expect([failed.status, failed.stderr]).toEqual([1, expect.stringContaining('database cannot be used (ENOENT)')]);
  expect(failed.stderr).not.toContain(CANARY);
});
