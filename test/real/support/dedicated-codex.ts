// One scenario for dedicated Codex, wherever its two parts run: the values to deploy, the model's script, the checks.
import { expect } from 'vitest';
import { rehearsal } from '../../../src/hosts/codex/rehearsal.ts';
import type { ScriptedModel, ScriptStep } from '../../../src/hosts/rehearsal/scripted-model.ts';
import { tokenNamed } from '../../support/contract.ts';

export const MODEL_KEY = 'dummy-model-key';

export const WORKSPACE_FILES = {
  'AGENTS.md': 'Mind the tide tables.',
  'SOUL.md': 'Answer like a lighthouse keeper.',
};

const QUIET = {
  DO_NOT_TRACK: '1',
  OPENCLAW_DISABLE_BONJOUR: '1',
  OPENCLAW_SKIP_CHANNELS: '1',
  OPENCLAW_SKIP_CRON: '1',
};

/** The Configuration's values. `modelUrl` is the scripted model's, as the Harness reaches it. */
export function dedicatedValues(modelUrl: string) {
  const codex = { baseUrl: `${modelUrl}/v1`, agentRuntime: { id: 'codex' }, models: [{ id: 'gpt-5.5', name: 'GPT' }] };
  return {
    env: { vars: QUIET },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    models: { catalogRefresh: { enabled: false }, providers: { codex } },
    // With a utility model, OpenClaw's recap of a turn would follow the turn's script too.
    agents: { defaults: { model: 'codex/gpt-5.5', utilityModel: '', workspace: '/home/node/workspace' } },
    gateway: { http: { endpoints: { chatCompletions: { enabled: true } } } },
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
