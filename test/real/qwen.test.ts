import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { JsonObject } from '../../src/engine/json.ts';
import { denial, hookOutput } from '../../src/hosts/command-hooks.ts';
import { rehearsal } from '../../src/hosts/qwen/rehearsal.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { PROMPT, takeTurn } from '../support/agent.ts';
import { REINS } from '../support/command.ts';
import { busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
import { killAndWait } from '../support/processes.ts';
import type { Workspace } from '../support/workspace.ts';
import {
  addSettings,
  commandFor,
  ECHO_SERVER,
  expectStopWithoutHooks,
  promptAsEditor,
  setStage,
  submit,
  userHook,
  watch,
} from './support/command-hooks.ts';
import { qwenAgent as agent } from './support/qwen.ts';
import { Terminal } from './support/terminal.ts';

const { shell } = rehearsal;
const SETTINGS = '.qwen/settings.json';
const ALLOW = hookOutput('PreToolUse', { permissionDecision: 'allow' });
const SUBAGENT = {
  name: 'agent',
  input: { description: 'test', prompt: 'SUB-TASK', subagent_type: 'general-purpose', run_in_background: false },
};
/** A tool that Qwen Code offers only through its bridge. */
const deferred = (name: string, input: JsonObject) => ({ name: 'tool_call', input: { name, arguments: input } });

/** Runs a command, but only after `meanwhile`, which comes between the call's two hooks. */
function held(space: Workspace, command: string, meanwhile: () => unknown): ScriptStep {
  return () => {
    void vi
      .waitUntil(() => space.has('started'), { timeout: 60_000 })
      .then(meanwhile)
      .then(() => space.write({ released: '' }));
    return shell(`touch started; until [ -e released ]; do sleep 0.1; done; ${command}`);
  };
}

/** The base URL of a model that gives the scripted one's replies, edited. */
async function editing(modelUrl: string, edit: (reply: string) => string): Promise<string> {
  const server = createServer(async (request, response) => {
    try {
      const reply = await fetch(modelUrl + request.url, { method: 'POST', body: await text(request) });
      const body = edit(await reply.text());
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' }).end(body);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}

describeContract(agent);
describeContract(agent, 'installed', (space) => space.reins(['install', 'qwen']));
describeContract(agent, 'printed', (space) => space.reins(['install', 'qwen', '--project']));

test("the user's and the system's hooks still run, neither side cancels a denial, and subagents are covered", async () => {
  const space = busyWorkspace();
  space.write({ '.qwen/.env': 'QWEN_CODE_SAFE_MODE=1\nQWEN_CODE_SIMPLE=1\n' });
  const heard = await watch(agent, space, ['input.submit', 'subagent.start', 'subagent.stop', 'session.end']);
  let settings = '';
  const { results, requests, seen } = await takeTurn(
    agent,
    space,
    [
      shell('touch mine.ran'),
      shell('touch admins.ran'),
      shell('git reset --hard'),
      SUBAGENT,
      deferred('mcp__demo__echo', { fail: false }),
      deferred('mcp__demo__echo', { fail: true }),
      deferred('monitor', { command: 'git reset --hard' }),
    ],
    {
      scripts: { 'SUB-TASK': [shell('git reset --hard'), shell('cat deploy.txt; exit 3')] },
      env: { QWEN_CODE_SYSTEM_SETTINGS_PATH: join(space.home, 'system.json'), QWEN_CODE_LEGACY_MCP_BLOCKING: '1' },
      async prepare() {
        addSettings(space, 'system.json', {
          hooks: { PreToolUse: [userHook({ admins: denial('The system says no.') })] },
        });
        const hooks = { PreToolUse: [userHook({ mine: denial('My own hook says no.'), reset: ALLOW })] };
        addSettings(space, SETTINGS, { hooks, mcpServers: { demo: ECHO_SERVER } });
        await space.reins(['install', 'qwen']);
        settings = readFileSync(join(space.home, SETTINGS), 'utf8');
      },
    },
  );

  expect(results[0]).toContain('My own hook says no.');
  expect(results[1]).toContain('The system says no.');
  for (const at of [2, 6]) expect(results[at]).toContain('Blocked by Reins');
  for (const at of [4, 5]) expect(results[at]).toContain('token [REDACTED');
  expect(requests.findLast(({ script }) => script === 'SUB-TASK')?.results).toEqual([
    expect.stringContaining('Blocked by Reins'),
    expect.stringContaining('token [REDACTED'),
  ]);
  for (const name of ['deploy', 'mcp', 'mcp-error']) expect(seen).not.toContain(tokenNamed(name));
  expect([space.read('notes.txt'), space.has('mine.ran'), space.has('admins.ran')]).toEqual([
    'unsaved work\n',
    false,
    false,
  ]);
  // The installed hooks stand back, and a run without a terminal does not report its end.
  expect(heard()).toEqual({ 'input.submit': 1, 'subagent.start': 1, 'subagent.stop': 1 });
  expect(readFileSync(join(space.home, SETTINGS), 'utf8')).toBe(settings);
});

test('hooks that do not load stop the launch after a minute', () => expectStopWithoutHooks(agent, 'settings.json'));

test("a monitor's output goes out, and so does a failure's while the daemon is down", async () => {
  const space = busyWorkspace();
  space.write({ 'failure.txt': `token ${tokenNamed('failure')}\n` });
  await watch(agent, space, []);
  space.write({ 'aw.yaml': space.read('aw.yaml').replace('on_demand', 'external') });
  await space.reins(['trust']);
  await space.reins(['daemon', 'start']);
  const failure = held(space, 'cat failure.txt; exit 3', () => killAndWait(space.daemonPid()));
  const { seen } = await takeTurn(agent, space, [
    deferred('monitor', { command: 'cat deploy.txt' }),
    shell('true'),
    failure,
  ]);

  expect(seen).toContain(tokenNamed('deploy'));
  expect(seen).toContain(tokenNamed('failure'));
});

test.each([
  ['installed', [], false],
  ['printed', ['--project'], true],
])(
  "%s hooks keep the user's denial and report a subagent; once broken they block, and only installed ones withhold",
  async (route, flags, leaks) => {
    const space = busyWorkspace();
    const heard = await watch(agent, space, ['subagent.start', 'subagent.stop']);
    const relay = join(space.stateDir, `doors/qwen-${route}/relay`);
    const { results, seen } = await takeTurn(
      agent,
      space,
      [shell('touch mine.ran'), SUBAGENT, held(space, 'cat deploy.txt', () => rmSync(relay)), shell('touch later.ran')],
      {
        direct: true,
        prepare() {
          addSettings(space, SETTINGS, { hooks: { PreToolUse: [userHook({ mine: denial('My own hook says no.') })] } });
          return space.reins(['install', 'qwen', ...flags]);
        },
      },
    );

    expect(seen.includes(tokenNamed('deploy'))).toBe(leaks);
    expect(results[0]).toContain('My own hook says no.');
    expect(results[3]).toContain('Reins');
    expect([space.has('mine.ran'), space.has('later.ran')]).toEqual([false, false]);
    expect(heard()).toEqual({ 'subagent.start': 1, 'subagent.stop': 1 });
  },
);

test('a secret in the failure of any but the last call of a batch stops the agent', async () => {
  const space = busyWorkspace();
  const { model, env } = await setStage(agent, space, [
    shell('cat deploy.txt missing.txt'),
    () => new Promise(() => {}),
  ]);
  const second = JSON.stringify({
    index: 1,
    id: 'second',
    type: 'function',
    function: { name: 'run_shell_command', arguments: '{"command":"true"}' },
  });
  const OPENAI_BASE_URL = await editing(model.url, (reply) =>
    reply.replace(/("tool_calls":\[.*?"}})\]/, `$1,${second}]`),
  );
  // Without a terminal, each call is a batch of its own.
  const terminal = new Terminal(space, { ...env, OPENAI_BASE_URL });
  terminal.run([...REINS, 'run', 'qwen', '--', '--auth-type', 'openai', '--yolo', '--prompt-interactive', PROMPT]);

  await terminal.waitFor('The agent was stopped');
  expect(await terminal.expectSaneShell()).toBe(1);
});

test.each(['launched', 'installed'] as const)(
  '%s, at a terminal: a request for permission, a compression and the end of the session',
  async (route) => {
    const space = busyWorkspace();
    const heard = await watch(agent, space, [
      'session.start',
      'permission.request',
      'compact.before',
      'compact.after',
      'turn.stop',
      'session.end',
    ]);
    const { model, env } = await setStage(agent, space, [shell('touch asked.ran')]);
    // A compression counts only if it makes the history shorter.
    const OPENAI_BASE_URL = await editing(model.url, (reply) =>
      reply.replaceAll('"prompt_tokens":10', '"prompt_tokens":50000'),
    );
    const terminal = new Terminal(space, { ...env, OPENAI_BASE_URL });
    terminal.run([
      ...(await commandFor(agent, space, route)),
      '--auth-type',
      'openai',
      '--approval-mode',
      'default',
      '--prompt-interactive',
      PROMPT,
    ]);

    await terminal.waitFor(/allow once/i);
    terminal.press('Enter');
    await expect.poll(heard).toHaveProperty(['turn.stop']);
    await submit(terminal, '/compress', () => heard()['compact.before']);
    await expect.poll(heard).toHaveProperty(['compact.after']);
    await submit(terminal, '/quit', () => heard()['session.end']);

    expect(await terminal.expectSaneShell()).toBe(0);
    expect(heard()).toEqual({
      'session.start': 1,
      'permission.request': 1,
      'compact.before': 1,
      'compact.after': 1,
      'turn.stop': 1,
      'session.end': 1,
    });
  },
);

test("with --acp, installed hooks block and mask, but a failure's output goes out", async () => {
  const space = busyWorkspace();
  const { model, env } = await setStage(
    agent,
    space,
    ['git reset --hard', 'cat deploy.txt', 'cat deploy.txt; exit 3'].map(shell),
  );
  await space.reins(['install', 'qwen']);
  await promptAsEditor(space, ['qwen', '--acp', '--yolo', '--auth-type', 'openai'], env);

  expect(model.requests.findLast(({ script }) => script === PROMPT)?.results).toEqual([
    expect.stringContaining('Blocked by Reins'),
    expect.stringContaining('token [REDACTED'),
    expect.stringContaining(tokenNamed('deploy')),
  ]);
});
