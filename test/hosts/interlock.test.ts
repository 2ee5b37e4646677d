// The interlock of Gemini CLI and Qwen Code, in a small Node program that stands for either.
import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { policyOf } from '../support/policy.ts';
import { Workspace } from '../support/workspace.ts';
import { HASTENED_CLOCK } from './stand-ins/agents.ts';

const AGENT = `import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
const [url, ...steps] = process.argv.slice(2);
const start = (stdio, ...own) => spawnSync(process.execPath, [process.argv[1], url, ...own], { stdio });
const actions = {
  async hook() {
    const { hooks } = JSON.parse(readFileSync(process.env.QWEN_CODE_SYSTEM_SETTINGS_PATH));
    const hook = spawn('bash', ['-c', hooks.SessionStart[0].hooks[0].command]);
    hook.stdin.end('{"hook_event_name": "SessionStart"}');
    await once(hook, 'spawn');
  },
  fetch: (path) => fetch(url + path, { method: 'POST', body: '{}' }),
  http: (path) => once(request(url + path, { method: 'POST' }).end('{}'), 'response'),
  server: () => start('pipe', 'fetch=/v1/responses', 'touch=server.ran'),
  hooked: () => start('inherit', 'hook', 'fetch=/v1/responses'),
  unhooked: () => start('inherit', 'fetch=/v1/responses', 'touch=tool.ran'),
  touch: (name) => writeFileSync(name, process.env.NODE_OPTIONS ?? ''),
  wait: (ms) => new Promise((done) => setTimeout(done, ms)),
};
for (const [name, value] of steps.map((step) => step.split(/=(.*)/))) await actions[name](value);
process.exit();
`;

async function stage(steps: readonly string[], wrapper: readonly string[] = []) {
  const model = await startScriptedModel({});
  onTestFinished(model.close);
  const agents = { it: { adapter: 'qwen', argv: [...wrapper, process.execPath, 'qwen.mjs', model.url, ...steps] } };
  return new Workspace({ 'qwen.mjs': AGENT, 'policy.yaml': policyOf({ agents }) });
}
const RUN = ['run', '--config', 'policy.yaml', 'it'];
const STOPPED = { status: 1, stderr: expect.stringContaining("The agent was stopped. Reins's hooks did not load") };

test.each([
  'fetch=/v1/chat/completions',
  'fetch=/v1/messages?beta=true',
  'http=/v1internal:streamGenerateContent?alt=sse',
  'hooked unhooked',
])('no tool runs after "%s" in a process that has run no hook', async (steps) => {
  const space = await stage([...steps.split(' '), ...(steps.includes('=') ? ['touch=tool.ran'] : [])]);
  expect(await space.reins(RUN)).toMatchObject(STOPPED);
  expect(space.has('tool.ran')).toBe(false);
});

test("a sign-in and a server's requests may come before the first hook, and tools get the user's own NODE_OPTIONS", async () => {
  const early = ['fetch=/token', 'fetch=/v1/messages?sessionId=1', 'server'];
  const space = await stage([...early, 'hook', 'fetch=/v1/messages', 'touch=tool.ran']);
  expect(await space.startReins(RUN, { NODE_OPTIONS: '--no-warnings' }).done).toMatchObject({ status: 0 });
  expect([space.read('server.ran'), space.read('tool.ran')]).toEqual(['--no-warnings', '--no-warnings']);
});

test.each([
  ['waits for a person', [], 500, 0],
  ['stops an agent whose wrapper drops the interlock', ['env', '-u', 'NODE_OPTIONS'], 50_000, 1],
])('at a terminal, the launcher %s', async (_, wrapper, ms, status) => {
  const space = await stage(['touch=time.up', `wait=${ms}`], wrapper);
  Object.assign(space.env, HASTENED_CLOCK);
  expect(await space.reinsAtTerminal(RUN)).toMatchObject({ status });
});
