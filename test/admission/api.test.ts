import { expect, it } from 'vitest';
import * as z from 'zod/mini';
import * as admission from '../../src/fleet/admission/index.ts';
import { API_KEY, CANARY, CODEX, id, OPENCLAW, SECRET, summary } from './support.ts';

const { admitAgent, admitConfiguration, admitDeployment, admitDraft, openInstallation } = admission;
const installation = openInstallation({});
const agent = { harnessAuth: API_KEY };
const dedicated = { ...agent, executionMode: 'dedicated' } as const;
const empty: admission.Lookup = {
  namespaceId: id('ns'),
  find: async () => undefined,
  isAgentNameTaken: async () => true,
};

it('lists every fault once, in the order of the checks', async () => {
  const values = { ...OPENCLAW, gateway: { bind: 'loopback' }, env: { OPENAI_X: 'a' }, plugins: { deny: [1] } };
  const verdict = await admitDeployment({ installation }, { harnessAuth: { method: 'runtime' } }, { values });
  expect(summary(verdict)).toEqual([
    '400 plugins.deny',
    '400 env.OPENAI_X',
    '400 harnessAuth.method',
    '409 gateway.bind',
  ]);
  expect(verdict.admitted).toBeUndefined();
});

it('keeps references inside the Namespace, and leaves a Secret that is gone to deployment', async () => {
  const scope = { installation, lookup: empty };
  const elsewhere = { installation, lookup: { ...empty, namespaceId: id('ns', 2), find: async () => ({}) } };
  const configuration = { values: OPENCLAW };
  expect(summary(await admitAgent(elsewhere, agent, configuration))).toEqual(['400 harnessAuth.source']);
  expect(summary(await admitAgent(scope, agent, configuration))).toEqual([]);
  expect(summary(await admitDeployment(scope, agent, configuration))).toEqual(['409 harnessAuth.source']);
  expect(summary(await admitDraft(scope, { name: 'a' }, configuration))).toEqual(['409 name']);
  const bound = { values: {}, secretBindings: { A: { source: SECRET } } };
  expect(summary(await admitConfiguration(scope, bound))).toEqual(['400 secretBindings.A.source']);
});

it("admits the Sandbox Driver's values under the logging policy, unless it changes the Harness", async () => {
  const deployWith = (configureAgent: admission.SandboxDriver['configureAgent']) => {
    const sandbox = { id: 'box', provisionsHarness: true, facets: [], configureAgent };
    const values = { ...CODEX, logging: { redactSensitive: 'off', level: 'trace' } };
    return admitDeployment({ installation: openInstallation({}, { sandbox }) }, dedicated, { values });
  };
  expect((await deployWith((values) => ({ ...values, added: 1 }))).admitted).toEqual({
    harness: { id: 'codex', mode: 'dedicated' },
    values: {
      ...CODEX,
      added: 1,
      logging: { level: 'info', consoleLevel: 'info', consoleStyle: 'json' },
      diagnostics: { otel: { logs: false } },
    },
  });
  expect(summary(await deployWith(() => OPENCLAW))).toEqual(['409']);
  expect(summary(await deployWith((values) => ({ ...values, auth: { a: 1 } })))).toEqual(['400 auth']);
});

it('turns what a Driver throws into a fixed 409', async () => {
  const compute: admission.ComputeDriver = {
    id: 'faulty',
    validateHarnessAuth() {
      throw new Error(CANARY);
    },
  };
  const verdict = await admitAgent({ installation: openInstallation({}, { compute }) }, agent, { values: OPENCLAW });
  expect(summary(verdict)).toEqual(['409']);
  expect(JSON.stringify(verdict)).not.toContain(CANARY);
});

it('renders a Preset in one pass, keeping types, and bounds the result', () => {
  const variables = { text: { type: 'string' }, count: { type: 'number', default: 2 } } as const;
  const values = { '{{ vars.text }}': ['{{vars.count}}', 'a {{ vars.text }} \\{{ vars.text }} ${A}'] };
  const template = { variables, configuration: { values } };
  expect(admission.renderPreset(template, { text: '{{ vars.count }}' }).rendered?.configuration?.values).toEqual({
    '{{ vars.count }}': [2, 'a {{ vars.count }} {{ vars.text }} ${A}'],
  });
  expect(summary(admission.renderPreset(template, { count: 'a', other: 1 }))).toEqual([
    '400 variables.count',
    '400 variables.other',
    '400 variables.text',
  ]);
  expect(summary(admission.renderPreset(template, { text: 'a'.repeat(600_000) }))).toEqual(['400 template']);
});

it('bounds the size of values, the number of faults and the length of a message', async () => {
  const large = await admitConfiguration({ installation }, { values: { a: 'a'.repeat(1024 * 1024) } });
  expect(summary(large)).toEqual(['400 values']);
  const providers = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`${n}`.padEnd(128, 'p'), { api: 1 }]));
  const { diagnostics } = await admitConfiguration({ installation }, { values: { models: { providers } } });
  expect(diagnostics).toHaveLength(1000);
  expect(Math.max(...diagnostics.map((fault) => admission.describeFault(fault).message.length))).toBe(256);
});

it("refuses what would take an Agent out from under the policy, but not a Codex Harness's own settings", () => {
  const off = { plugins: { enabled: false, deny: ['Reins'] } };
  expect(summary(admission.admitReinsPlugin(off, 'openclaw'))).toEqual(['400 plugins.enabled', '400 plugins.deny']);
  const values = { ...CODEX, plugins: { entries: { codex: { enabled: true }, acpx: { enabled: true } } } };
  expect(summary(admission.admitReinsPlugin(values, 'codex'))).toEqual(['400 plugins.entries.acpx']);
  expect(admission.admitReinsPlugin(values, 'openclaw').diagnostics).toHaveLength(3);
});

it('has definitions that JSON Schema can state', () => {
  const { agentSchema, configurationSchema, presetSchema, secretSchema, installationSchema } = admission;
  for (const schema of [agentSchema, configurationSchema, presetSchema, secretSchema, installationSchema]) {
    expect(z.toJSONSchema(schema)).toMatchObject({ type: 'object', additionalProperties: false });
  }
});
