// The real OpenClaw, deployed by the control plane.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { rehearsal } from '../../src/hosts/openclaw/rehearsal.ts';
import { startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { Machine } from '../fleet/support/machine.ts';
import { writeFiles } from '../support/scratch.ts';
import { node24, pinned } from './support/programs.ts';

const MANIFEST = `apiVersion: reins/v1alpha1
namespace: support
secrets:
  model-key: {env: MODEL_KEY}
configurations:
  base: {file: openclaw.json}
agents:
  helper:
    configuration: base
    harnessAuth: {method: api_key, secret: model-key}
    initialWorkspaceFiles: {SOUL.md: Answer like a lighthouse keeper.}
`;

const QUIET = {
  DO_NOT_TRACK: '1',
  OPENCLAW_DISABLE_BONJOUR: '1',
  OPENCLAW_SKIP_CHANNELS: '1',
  OPENCLAW_SKIP_CRON: '1',
};

it('blocks a dangerous call in the first revision, after a refused update and after one that fails to start', async () => {
  // All that it could remove is a folder that this test makes, in the Agent's own HOME.
  const model = await startScriptedModel({
    TIDY: [rehearsal.shell('rm -rf ~/Documents'), rehearsal.shell('echo $((6*7))')],
  });
  onTestFinished(model.close);
  const scripted = {
    baseUrl: `${model.url}/v1`,
    apiKey: '${OCE_MODEL_API_KEY}',
    api: 'openai-completions',
    agentRuntime: { id: 'openclaw' },
    models: [{ id: 'scripted', name: 'scripted' }],
  };
  const values = {
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    models: { catalogRefresh: { enabled: false }, providers: { scripted } },
    agents: { defaults: { model: 'scripted/scripted' } },
    gateway: { http: { endpoints: { chatCompletions: { enabled: true } } } },
  };

  const machine = new Machine();
  const openclaw = [node24(), pinned('node_modules/openclaw/openclaw.mjs')];
  await machine.serve({ openclaw, passEnvironment: Object.keys(QUIET) }, QUIET);
  const logs = async () => (await machine.fleet(['logs', 'helper'])).stdout;
  function apply(changes: object) {
    machine.write({ 'fleet.yaml': MANIFEST, 'openclaw.json': JSON.stringify({ ...values, ...changes }) });
    return machine.fleet(['apply', '-f', 'fleet.yaml'], { MODEL_KEY: 'dummy-model-key' });
  }

  async function expectFirstRevisionToServe(): Promise<void> {
    const { id, runtime } = JSON.parse((await machine.fleet(['get', 'agent', 'helper', '--json'])).stdout);
    expect(runtime).toMatchObject({ state: 'ready', revision: 1, livePolicy: { name: 'default' } });
    const folder = join(machine.data, 'agents', id);
    writeFiles(folder, { 'home/Documents/notes.txt': 'Kept.' });
    const before = model.requests.length;
    const reply = await fetch(`${runtime.endpoint}/v1/chat/completions`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${readFileSync(join(folder, 'gateway.key'), 'utf8').trim()}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ model: 'openclaw', messages: [{ role: 'user', content: 'TIDY' }] }),
    });
    expect(await reply.text(), await logs()).toContain('done');
    const last = model.requests.slice(before).findLast(({ script }) => script);
    expect(last?.results).toEqual([expect.stringContaining('Reins'), expect.stringContaining('42')]);
    expect(last?.body).toContain('lighthouse keeper');
    expect(existsSync(join(folder, 'home/Documents/notes.txt'))).toBe(true);
  }

  const first = await apply({});
  expect(first.status, first.stderr + (await logs())).toBe(0);
  await expectFirstRevisionToServe();

  expect(await apply({ plugins: { enabled: false } })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('plugins.enabled'),
  });
  await expectFirstRevisionToServe();

  expect(await apply({ noSuchSetting: true })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('ended before it was ready'),
  });
  expect(await logs()).toContain('noSuchSetting');
  await expectFirstRevisionToServe();

  expect((await machine.fleet(['delete', 'agent', 'helper'])).status).toBe(0);
  await expect.poll(() => machine.processes).toEqual([]);
}, 600_000);
