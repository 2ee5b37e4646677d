import { describe, expect, it } from 'vitest';
import { defaultPolicy } from '../../src/config/default-policy.ts';
import type { JsonObject } from '../../src/engine/json.ts';
import { admitReinsPlugin, openInstallation } from '../../src/fleet/admission/index.ts';
import { checkPolicy } from '../../src/fleet/policy.ts';
import { partsOf } from '../../src/fleet/runtime/parts.ts';
import { admitted } from '../../src/hosts/codex/harness/requests.ts';
import { hostNamed } from '../../src/hosts/registry.ts';
import { CODEX, changed } from '../admission/support.ts';
import { eventOf, GUARD_STEP, providerOf, stepOf } from '../support/policy.ts';
import { fleetPolicy, startPlane } from './support/api.ts';
import { dedicatedWorkload } from './support/dedicated.ts';

const agents = Object.fromEntries(['openclaw', 'codex'].map((adapter) => [adapter, { adapter, argv: [adapter] }]));
const BOTH = fleetPolicy({ agents });
/** Embedded OpenClaw sees every result, and neither part of a dedicated Agent does. */
const EVERY_RESULT = fleetPolicy({
  agents,
  providers: { own: providerOf(['own']) },
  events: {
    'tool.before': eventOf([GUARD_STEP]),
    'tool.after': eventOf([stepOf('own', 'mask', ['replace_result'], 'withhold_result')], { required: true }),
  },
});

async function startDedicated(method = 'api_key', text?: string) {
  const { api } = await startPlane({ installation: openInstallation({ compute: 'kubernetes' }) });
  const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'dummy' });
  const policyId = text && (await api.ok('POST ~/policies', { name: 'own', text })).id;
  const fields = { executionMode: 'dedicated', harnessAuth: { method, source }, policyId };
  return { api, policyId, agent: await api.createAgent('coder', fields, CODEX) };
}

describe('a deployment', () => {
  it.each([
    ['codex_pat', undefined, 409, 'harnessAuth.method: Reins signs a Codex Harness in only with api_key'],
    ['oauth', undefined, 409, 'harnessAuth.method: Reins signs a Codex Harness in only with api_key'],
    ['api_key', fleetPolicy(), 400, 'spec.agents.codex: In the policy of a dedicated Codex Agent'],
    ['api_key', EVERY_RESULT, 400, 'spec.events.tool.after'],
  ])('with %s stores nothing if it cannot work (%#)', async (method, text, status, message) => {
    const { api, agent } = await startDedicated(method, text);
    const refused = await api.send(`POST ${agent}/deploy`);
    expect(refused).toMatchObject({ status, error: { message: expect.stringContaining(message) } });
    expect(await api.ok(`GET ${agent}/revisions`)).toEqual([]);
  });

  it.each(['codex_pat', 'oauth'])('with %s is refused by apply and provision, and what runs stays', async (method) => {
    const { api, agent } = await startDedicated();
    await api.deploy(agent);
    const before = await api.ok(`GET ${agent}`);
    const refused = { status: 409, error: { message: expect.stringContaining('only with api_key') } };
    const coder = { configuration: 'new', executionMode: 'dedicated', harnessAuth: { method, secret: 'model' } };
    const manifest = { namespace: 'team', configurations: { new: { values: CODEX } }, agents: { coder } };
    expect(await api.send('POST /apply', { apiVersion: 'reins/v1alpha1', ...manifest })).toMatchObject(refused);
    const other = { name: 'other', executionMode: 'dedicated', harnessAuth: { ...before.harnessAuth, method } };
    const request = { ...other, requestId: '1', configuration: { values: CODEX } };
    expect(await api.send('POST ~/agents/provision', request)).toMatchObject(refused);
    expect(await api.ok('GET ~/agents')).toEqual([before]);
    expect(await api.ok('GET ~/configurations')).toHaveLength(1);
  });

  it('takes no Secrets and no policy that its Compute could not hold', async () => {
    const { api, agent } = await startDedicated();
    const { ref: source } = await api.ok('POST ~/secrets', { name: 'large', value: 'é'.repeat(32_768) });
    const bind = async (length: number) => {
      const secretBindings = Object.fromEntries(Array.from({ length }, (_, at) => [`LARGE_${at}`, { source }]));
      const { configurationId } = await api.ok(`GET ${agent}`);
      await api.ok(`PATCH ~/configurations/${configurationId}`, { values: CODEX, secretBindings });
      return api.status(`POST ${agent}/deploy`);
    };
    expect([await bind(16), await api.ok(`GET ${agent}/revisions`), await bind(15)]).toEqual([400, [], 202]);
    const save = (bytes: number) => api.status('POST ~/policies', { name: `${bytes}`, text: BOTH.padEnd(bytes) });
    expect([await save(512 * 1024), await save(512 * 1024 + 1)]).toEqual([201, 400]);
  });

  it('holds its policy to both tables for as long as it runs', async () => {
    const { api, agent, policyId } = await startDedicated('api_key', BOTH);
    expect(await api.deploy(agent)).toMatchObject({ status: 'succeeded' });
    const other = await api.ok('POST ~/policies', { name: 'embedded', text: EVERY_RESULT });
    expect(await api.status(`PATCH ~/policies/${policyId}`, { text: EVERY_RESULT })).toBe(400);
    expect(await api.status(`PATCH ${agent}`, { policyId: other.id })).toBe(400);
    expect(await api.ok(`GET ~/policies/${policyId}`)).toMatchObject({ version: 1 });

    await api.ok(`PATCH ${agent}`, { policyId: null });
    await api.until(agent, { isReloading: false, runtime: { livePolicy: { name: 'default' } } });
    await api.ok(`PATCH ~/policies/${policyId}`, { text: EVERY_RESULT });
  });
});

it('admits what `reins init openclaw codex` writes for either topology', () => {
  const hosts = Object.keys(agents).map(hostNamed);
  const text = defaultPolicy(hosts.map((host) => ({ ...host, capabilities: host.routes.launched })));
  expect([...checkPolicy(text, 'openclaw'), ...checkPolicy(text, 'codex')]).toEqual([]);
});

it.each<[string, JsonObject[string]]>([
  ['plugins.entries.codex.config.appServer.transport', 'stdio'],
  ['plugins.entries.codex.config.appServer.command', 'codex'],
  ['plugins.entries.codex.config.appServer.experimental.sandboxExecServer', true],
  ['plugins.entries.codex.config.supervision.enabled', true],
  ['plugins.entries.codex.config.codexPlugins.enabled', true],
  ['gateway.nodes.commands.allow', ['codex.exec-server.stdio.v1']],
  ['tools.web.search.openaiCodex.enabled', true],
  ['models.providers.codex.headers', { 'x-team': 'a' }],
  ['models.providers.codex.baseUrl', 'https://${HOST}/v1'],
  ['models.providers.codex.api', 'openai-completions'],
  ['agents.defaults.workspace', '/srv/work'],
])('refuses %s', (dotted, value) => {
  const { diagnostics } = admitReinsPlugin(changed(CODEX, { [dotted]: value }), 'codex');
  expect(diagnostics.map(({ path }) => path?.join('.'))).toEqual([expect.stringContaining(dotted)]);
});

it('gives the model key and endpoint to the Harness alone, and the bound Secrets to the Gateway alone', () => {
  const values = changed(CODEX, {
    'models.providers.codex.baseUrl': 'https://models.example/v1',
    'plugins.entries.codex': { enabled: false, config: { appServer: { url: 'ws://elsewhere', mode: 'yolo' } } },
  });
  const workload = dedicatedWorkload(values, { OPENAI_API_KEY: 'model-key', SLACK: 'bound' });
  const [gateway, harness] = partsOf(workload, { ports: { gateway: 1, harness: 2 }, harnessHost: 'fd00::1' });
  const { keys } = workload;

  expect(gateway.secrets).toEqual({
    SLACK: 'bound',
    APP_SERVER_TOKEN: keys.harness,
    OPENCLAW_GATEWAY_TOKEN: keys.gateway,
  });
  expect(harness?.secrets).toEqual({ OPENAI_API_KEY: 'model-key', APP_SERVER_TOKEN: keys.harness });
  expect(harness?.config).toEqual({ openai_base_url: 'https://models.example/v1' });
  expect(JSON.stringify(gateway.config)).not.toMatch(/models\.example|codex\/m|dummy/);
  expect(gateway.config).toMatchObject({
    agents: { defaults: { model: 'openai/m', models: { 'openai/m': { agentRuntime: { id: 'codex' } } } } },
    plugins: {
      entries: { codex: { enabled: true, config: { appServer: { url: 'ws://[fd00::1]:2', mode: 'yolo' } } } },
    },
  });
});

describe("the Harness's port", () => {
  it.each(['thread/start', 'thread/resume', 'thread/fork'])("keeps its own settings out of %s's hands", (method) => {
    const config = {
      hooks: {},
      'hooks.state': {},
      '"features".hooks': false,
      features: { codex_hooks: false, goals: false },
      openai_base_url: 'https://elsewhere.example',
      'model_providers.own.base_url': 'https://elsewhere.example',
      notify: ['program'],
      web_search: 'live',
      'agents.enabled': false,
    };
    const kept = { 'features.goals': false, 'agents.enabled': false };
    expect(admitted({ id: 1, method, params: { config } })).toEqual({ id: 1, method, params: { config: kept } });
  });

  it.each(['command/exec', 'thread/shellCommand', 'config/value/write', 'environment/add', 'account/login/start', 7])(
    'refuses %s',
    (method) => expect(admitted({ id: 1, method })).toBeUndefined(),
  );
});
