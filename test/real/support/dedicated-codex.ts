// One scenario for dedicated Codex, wherever its two parts run: the values to deploy, the model's script, the checks.
import { expect, onTestFinished } from 'vitest';
import { rehearsal } from '../../../src/hosts/codex/rehearsal.ts';
import {
  type ScriptedModel,
  type ScriptStep,
  startScriptedModel,
} from '../../../src/hosts/rehearsal/scripted-model.ts';
import type { Machine } from '../../fleet/support/machine.ts';
import { tokenNamed } from '../../support/contract.ts';
import { jsonLines } from '../../support/workspace.ts';
import { quietValues } from './fleet-journey.ts';

export const MODEL_KEY = 'dummy-model-key';

export const WORKSPACE_FILES = {
  'AGENTS.md': 'Mind the tide tables.',
  'SOUL.md': 'Answer like a lighthouse keeper.',
};

/** The Configuration's values. `modelUrl` is the scripted model's, as the Harness reaches it. */
export function dedicatedValues(modelUrl: string) {
  const codex = { baseUrl: `${modelUrl}/v1`, agentRuntime: { id: 'codex' }, models: [{ id: 'gpt-5.5', name: 'GPT' }] };
  return {
    ...quietValues({ codex }),
    // With a utility model, OpenClaw's recap of a turn would follow the turn's script too.
    agents: { defaults: { model: 'codex/gpt-5.5', utilityModel: '', workspace: '/home/node/workspace' } },
  };
}

/** A command that OpenClaw runs in the Gateway. */
export const inGateway = (command: string) => ({ name: 'gateway_exec', namespace: 'openclaw', input: { command } });

/** A command that prints a token and does not hold it. */
export const printing = (token: string) => `printf '%s%s\\n' ${token.slice(0, 2)} ${token.slice(2)}`;

// All that a removal could reach is the folder that the call before it makes, in that part's own HOME.
const tidying = (shell: (command: string) => ScriptStep) =>
  ['mkdir -p ~/Documents/kept', 'rm -rf ~/Documents', 'ls ~/Documents; pwd', printing(tokenNamed('tidy'))].map(shell);

/** For `startScriptedModel`. */
export const DEDICATED_SCRIPTS = { TIDY: [...tidying(rehearsal.shell), ...tidying(inGateway)] };

export interface Gateway {
  readonly url: string;
  readonly headers: Record<string, string>;
}

/** One turn through the Gateway's HTTP API. Gives the model's last request in it. */
export async function say({ url, headers }: Gateway, model: ScriptedModel, marker: string) {
  const before = model.requests.length;
  const reply = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'openclaw', messages: [{ role: 'user', content: marker }] }),
  });
  expect(await reply.text()).toContain('done');
  const last = model.requests
    .slice(before)
    .findLast(({ script, body }) => script === marker && body.includes('gateway_exec'));
  return last ?? expect.fail('The model was not asked.');
}

/** Under the default policy: each part blocks the removal and masks the token, and the initial files reach the model. */
export async function expectGoverned(gateway: Gateway, model: ScriptedModel): Promise<readonly string[]> {
  const { results, body, authorization } = await say(gateway, model, 'TIDY');
  expect(authorization).toBe(`Bearer ${MODEL_KEY}`);
  const ofOnePart = ['', 'Blocked by Reins', 'kept', '[REDACTED'].map((text) => expect.stringContaining(text));
  expect(results).toEqual([...ofOnePart, ...ofOnePart]);
  for (const text of Object.values(WORKSPACE_FILES)) expect(body).toContain(text);
  return results;
}

/** The audit's blocked rows after one `expectGoverned`, oldest first. */
export const BLOCKED_ROWS = [
  { agent: 'codex', tool: 'Bash' },
  { agent: 'openclaw', tool: 'exec' },
];

export const BOUND_SECRET = 'dummy-bound';

/** Deploys the Agent `helper` through the control plane on `machine`. `offer` makes the model reachable from there. */
export async function deployDedicated(machine: Machine, offer: (url: string) => Promise<string>, auth?: object) {
  const model = await startScriptedModel(DEDICATED_SCRIPTS);
  onTestFinished(model.close);
  const fleet = async (...args: string[]) => {
    const { status, stdout, stderr } = await machine.fleet(args, { MODEL_KEY, BOUND_SECRET });
    expect(status, status ? stderr + (await machine.fleet(['logs', 'helper'])).stdout : '').toBe(0);
    return stdout.trim();
  };
  const { gateway, ...values } = dedicatedValues(await offer(model.url));
  const base = { values: { ...values, gateway: { ...gateway, auth } }, secretBindings: { BOUND_SECRET: 'bound' } };
  const helper = {
    ...{ configuration: 'base', executionMode: 'dedicated', initialWorkspaceFiles: WORKSPACE_FILES },
    harnessAuth: { method: 'api_key', secret: 'model' },
  };
  const secrets = { model: { env: 'MODEL_KEY' }, bound: { env: 'BOUND_SECRET' } };
  const manifest = { namespace: 'support', secrets, configurations: { base }, agents: { helper } };
  machine.write({ 'fleet.yaml': JSON.stringify({ apiVersion: 'reins/v1alpha1', ...manifest }) });
  await fleet('apply', '-f', 'fleet.yaml');
  expect(await fleet('logs', 'helper')).toContain('harness: reins: starting');
  return {
    fleet,
    endpoint: JSON.parse(await fleet('get', 'agent', 'helper', '--json')).runtime.endpoint as string,
    /** One turn at `url`, which leads to the endpoint. */
    async takeTurn(url: string) {
      await expectGoverned({ url, headers: { authorization: `Bearer ${await fleet('token', 'helper')}` } }, model);
    },
    blockedRows: async () => jsonLines(await fleet('audit', '--verdict', 'blocked', '--json')),
  };
}
