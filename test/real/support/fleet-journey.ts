// The real OpenClaw on one Compute, through the command line: deployed, replaced, put back, stopped and deleted.
import { expect, onTestFinished } from 'vitest';
import { rehearsal } from '../../../src/hosts/openclaw/rehearsal.ts';
import { startScriptedModel } from '../../../src/hosts/rehearsal/scripted-model.ts';
import type { Sent } from '../../fleet/support/api.ts';
import type { Machine } from '../../fleet/support/machine.ts';

export interface Site {
  /** `reins fleet serve` runs on it already. */
  readonly machine: Machine;
  readonly auth: 'api_key' | 'runtime';
  /** For `agents.defaults.workspace`. */
  readonly workspace?: string;
  /** Makes the scripted model, which listens on loopback, reachable from an Agent. */
  modelUrl?(url: string): Promise<string>;
  /** How this process reaches and signs in to the gateway, if not by its endpoint and token. */
  reach?(agent: Sent): Promise<{ url: string; headers: Record<string, string> }>;
}

const QUIET = {
  DO_NOT_TRACK: '1',
  OPENCLAW_DISABLE_BONJOUR: '1',
  OPENCLAW_SKIP_CHANNELS: '1',
  OPENCLAW_SKIP_CRON: '1',
};

/** The values of an OpenClaw that calls nothing but these model providers, and takes turns over HTTP. */
export const quietValues = <Providers extends object>(providers: Providers) => ({
  env: { vars: QUIET },
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  models: { catalogRefresh: { enabled: false }, providers },
  gateway: { http: { endpoints: { chatCompletions: { enabled: true } } } },
});

const manifestOf = ({ auth }: Site) => ({
  apiVersion: 'reins/v1alpha1',
  namespace: 'support',
  secrets: { 'model-key': { env: 'MODEL_KEY' } },
  configurations: { base: { file: 'openclaw.json' } },
  agents: {
    helper: {
      configuration: 'base',
      harnessAuth: auth === 'runtime' ? { method: auth } : { method: auth, secret: 'model-key' },
      initialWorkspaceFiles: { 'SOUL.md': 'Answer like a lighthouse keeper.' },
    },
  },
});

function valuesOf({ workspace }: Site, url: string, model: string) {
  const openai = {
    baseUrl: `${url}/v1`,
    apiKey: '${OPENAI_API_KEY}',
    api: 'openai-completions',
    agentRuntime: { id: 'openclaw' },
    models: [{ id: model, name: model }],
  };
  return { ...quietValues({ openai }), agents: { defaults: { model: `openai/${model}`, workspace } } };
}

/** With `runtime`, the site must give the Agent an OPENAI_API_KEY. */
export async function runJourney(site: Site, { startsOnce = false } = {}): Promise<void> {
  const { machine } = site;
  // All that the removal could reach is the folder that the first call makes, in the Agent's own HOME.
  const model = await startScriptedModel({
    TIDY: ['mkdir -p ~/Documents/kept', 'rm -rf ~/Documents', 'ls ~/Documents'].map((line) => rehearsal.shell(line)),
  });
  onTestFinished(model.close);
  const url = (await site.modelUrl?.(model.url)) ?? model.url;
  const fleet = async (...args: string[]) => {
    const { status, stdout, stderr } = await machine.fleet(args);
    expect(status, stderr).toBe(0);
    return stdout.trim();
  };
  const apply = (values: object) => {
    machine.write({ 'fleet.yaml': JSON.stringify(manifestOf(site)), 'openclaw.json': JSON.stringify(values) });
    return machine.fleet(['apply', '-f', 'fleet.yaml'], { MODEL_KEY: 'dummy-model-key' });
  };

  async function expectToServe(revision: number, modelId: string): Promise<void> {
    const agent = JSON.parse(await fleet('get', 'agent', 'helper', '--json'));
    expect(agent.runtime).toMatchObject({ state: 'ready', revision, livePolicy: { name: 'default' } });
    const gateway = (await site.reach?.(agent)) ?? {
      url: agent.runtime.endpoint,
      headers: { authorization: `Bearer ${await fleet('token', 'helper')}` },
    };
    const before = model.requests.length;
    const reply = await fetch(`${gateway.url}/v1/chat/completions`, {
      method: 'POST',
      headers: { ...gateway.headers, 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'openclaw', messages: [{ role: 'user', content: 'TIDY' }] }),
    });
    expect(await reply.text(), await fleet('logs', 'helper')).toContain('done');
    const last = model.requests.slice(before).findLast(({ script }) => script);
    expect(last?.results.slice(1)).toEqual([expect.stringContaining('Reins'), expect.stringContaining('kept')]);
    expect(last?.body).toContain('lighthouse keeper');
    expect(last?.body).toContain(`"${modelId}"`);
  }

  async function expectApplied(modelId: string): Promise<void> {
    const { status, stderr } = await apply(valuesOf(site, url, modelId));
    expect(status, stderr + (await machine.fleet(['logs', 'helper'])).stdout).toBe(0);
  }

  async function replaceAndPutBack(): Promise<void> {
    await expectApplied('second');

    const refused = await apply({ ...valuesOf(site, url, 'third'), plugins: { enabled: false } });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('plugins.enabled') });
    const broken = await apply({ ...valuesOf(site, url, 'third'), noSuchSetting: true });
    expect(broken).toMatchObject({ status: 1, stderr: expect.stringContaining('ended before it was ready') });
    expect(await fleet('logs', 'helper')).toContain('noSuchSetting');
    await expectToServe(2, 'second');

    await fleet('rollback', 'helper');
    await expectToServe(4, 'first');
  }

  await expectApplied('first');
  await (startsOnce ? expectToServe(1, 'first') : replaceAndPutBack());

  await fleet('stop', 'helper');
  const blocked = (await fleet('audit', '--verdict', 'blocked', '--json')).split('\n').map((row) => JSON.parse(row));
  expect(blocked).toMatchObject(
    Array(startsOnce ? 1 : 2).fill({ namespace: 'support', fleetAgent: 'helper', tool: 'exec' }),
  );
  await fleet('delete', 'agent', 'helper');
  expect(await fleet('get', 'agents', '--json')).toBe('[]');
}
