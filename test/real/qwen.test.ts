import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import type { JsonObject } from '../../src/engine/json.ts';
import { denial, hookOutput } from '../../src/hosts/command-hooks.ts';
import type { Route } from '../../src/hosts/host.ts';
import { qwen } from '../../src/hosts/qwen/index.ts';
import { rehearsal } from '../../src/hosts/qwen/rehearsal.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { type Agent, PROMPT, setUpRoute, takeTurn } from '../support/agent.ts';
import { type Claim, routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { after, describeContract, tokenNamed } from '../support/contract.ts';
import { killAndWait } from '../support/processes.ts';
import type { Workspace } from '../support/workspace.ts';
import {
  addSettings,
  ECHO_SERVER,
  editing,
  onceEach,
  promptAsEditor,
  setStage,
  spoiled,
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

/** Prints the file `name`, but only after `meanwhile`, which comes between the call's two hooks. */
function held(space: Workspace, name: string, status: number, meanwhile: () => unknown): ScriptStep {
  return () => {
    void vi
      .waitUntil(() => space.has(`${name}.started`), { timeout: 60_000 })
      .then(meanwhile)
      .then(() => space.write({ [`${name}.released`]: '' }));
    return shell(
      `touch ${name}.started; until [ -e ${name}.released ]; do sleep 0.1; done; cat ${name}; exit ${status}`,
    );
  };
}

/** `atTerminal` sends a second call behind this one. Without a terminal, each call is a batch of its own. */
const FIRST_OF_TWO = shell('cat deploy.txt missing.txt');

async function atTerminal(space: Workspace, route: Route, steps: ScriptStep[], mode: string, program: Agent = agent) {
  const { model, env } = await setStage(program, space, steps);
  const call = { name: 'run_shell_command', arguments: '{"command":"pwd"}' };
  const second = JSON.stringify({ index: 1, id: 'second', type: 'function', function: call });
  const url = await editing(model.url, (reply) =>
    reply
      .replace(/("tool_calls":\[.*?missing\.txt.*?"}})\]/, `$1,${second}]`)
      // A compression counts only if it makes the history shorter.
      .replaceAll('"prompt_tokens":10', '"prompt_tokens":50000'),
  );
  const command = await setUpRoute(program, space, route);
  const terminal = new Terminal(space, { ...env, OPENAI_BASE_URL: `${url}/v1` });
  terminal.run([...command, '--auth-type', 'openai', '--approval-mode', mode, '--prompt-interactive', PROMPT]);
  return { terminal, model };
}

testThatAllIsShown(qwen);

for (const route of routesOf(qwen)) {
  const launched = route === 'launched';
  describeContract(agent, route);

  const headless: Claim[] = [
    'own denial',
    'subagent.start',
    'subagent.stop',
    /monitored/,
    /does not answer/,
    /without a terminal/,
  ];
  if (route === 'printed') headless.push(/cannot run/);
  testShowing(
    qwen,
    route,
    headless,
    'no hook cancels a denial; subagents and MCP are covered; the holes of a headless run are there',
    async (space) => {
      const leaks = ['monitored', 'unanswered', 'broken'];
      space.write(Object.fromEntries(leaks.map((name) => [name, `token ${tokenNamed(name)}\n`])));
      if (launched) space.write({ '.qwen/.env': 'QWEN_CODE_SAFE_MODE=1\nQWEN_CODE_SIMPLE=1\n' });
      const once = ['input.submit', 'subagent.start', 'subagent.stop'] as const;
      const heard = await watch(agent, space, [...once, 'session.end'], { daemon: { startup: 'external' } });
      const startDaemon = () => space.reins(['daemon', 'start']);
      const breakHooks = () => rmSync(join(space.stateDir, `doors/qwen-${route}/relay`));
      await startDaemon();
      let settings = '';
      const { results, requests, seen, status } = await takeTurn(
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
          deferred('monitor', { command: 'cat monitored' }),
          shell('echo "[$NODE_OPTIONS]" >options'),
          held(space, 'unanswered', 3, () => killAndWait(space.daemonPid())),
          after(startDaemon, shell('true')),
          ...(launched ? [] : [held(space, 'broken', 0, breakHooks), shell('touch later.ran')]),
        ],
        {
          route,
          scripts: { 'SUB-TASK': [shell('git reset --hard'), shell('cat deploy.txt; exit 3')] },
          env: { QWEN_CODE_SYSTEM_SETTINGS_PATH: join(space.home, 'system.json'), QWEN_CODE_LEGACY_MCP_BLOCKING: '1' },
          async prepare() {
            addSettings(space, 'system.json', {
              hooks: { PreToolUse: [userHook({ admins: denial('The system says no.') })] },
            });
            const hooks = { PreToolUse: [userHook({ mine: denial('My own hook says no.'), reset: ALLOW })] };
            addSettings(space, SETTINGS, { hooks, mcpServers: { demo: ECHO_SERVER } });
            if (launched) expect(await space.reins(['install', 'qwen'])).toMatchObject({ status: 0 });
          },
          tamper() {
            settings = readFileSync(join(space.home, SETTINGS), 'utf8');
          },
        },
      );

      expect(results[0]).toContain('My own hook says no.');
      expect(results[1]).toContain('The system says no.');
      for (const at of [2, 6]) expect(results[at]).toContain('Blocked by Reins');
      for (const at of [4, 5]) expect(results[at]).toContain('token [REDACTED');
      expect(space.read('options')).toBe('[]\n');
      if (!launched) expect(results[12]).toContain('Reins');
      expect(requests.findLast(({ script }) => script === 'SUB-TASK')?.results).toEqual([
        expect.stringContaining('Blocked by Reins'),
        expect.stringContaining('token [REDACTED'),
      ]);
      expect(['deploy', 'mcp', 'mcp-error', ...leaks].filter((name) => seen.includes(tokenNamed(name)))).toEqual(
        route === 'printed' ? leaks : leaks.slice(0, 2),
      );
      expect(space.read('notes.txt')).toBe('unsaved work\n');
      expect(['mine.ran', 'admins.ran', 'later.ran'].filter((name) => space.has(name))).toEqual([]);
      // Under a launch, the installed hooks stand back.
      expect(heard(), `exit ${status}`).toEqual(onceEach(once));
      expect(readFileSync(join(space.home, SETTINGS), 'utf8')).toBe(settings);
    },
  );

  const events = ['permission.request', 'compact.before', 'compact.after', 'session.end'] as const;
  testShowing(
    qwen,
    route,
    [...events, /background/, ...(launched ? [] : [/several calls/])],
    'at a terminal: a request for permission, unseen background output, a compression and the end of the session',
    async (space) => {
      const once = ['session.start', ...events] as const;
      const heard = await watch(agent, space, [...once, 'turn.stop']);
      space.write({ background: `token ${tokenNamed('background')}\n` });
      const command = 'until [ -e go ]; do sleep 0.1; done; cat background';
      const inBackground = { name: 'run_shell_command', input: { command, is_background: true } };
      const { terminal, model } = await atTerminal(
        space,
        route,
        [inBackground, ...(launched ? [] : [FIRST_OF_TWO])],
        'default',
      );

      await terminal.waitFor(/allow once/i);
      terminal.press('Enter');
      await expect.poll(heard).toHaveProperty(['turn.stop'], 1);
      space.write({ go: '' });
      await expect.poll(() => model.requests.some(({ body }) => body.includes(tokenNamed('background')))).toBe(true);
      await submit(terminal, '/compress', () => heard()['compact.before']);
      await expect.poll(heard).toHaveProperty(['compact.after']);
      await submit(terminal, '/quit', () => heard()['session.end']);

      expect(await terminal.expectSaneShell()).toBe(0);
      expect(heard()).toMatchObject(onceEach(once));
      if (launched) return;
      expect(model.requests.findLast(({ script }) => script === PROMPT)?.results[1]).toContain(tokenNamed('deploy'));
      expect(await space.audit('--event', 'coverage.changed')).toMatchObject([
        { rule: 'effect_not_applied.stop_agent' },
      ]);
    },
  );

  if (launched) continue;
  testShowing(
    qwen,
    route,
    [/--acp/],
    "with --acp, the hooks block and mask, but a failure's output goes out",
    async (space) => {
      const { model, env } = await setStage(
        agent,
        space,
        ['git reset --hard', 'cat deploy.txt', 'cat deploy.txt; exit 3'].map(shell),
      );
      await promptAsEditor(
        space,
        [...(await setUpRoute(agent, space, route)), '--acp', '--yolo', '--auth-type', 'openai'],
        env,
      );

      expect(model.requests.findLast(({ script }) => script === PROMPT)?.results).toEqual([
        expect.stringContaining('Blocked by Reins'),
        expect.stringContaining('token [REDACTED'),
        expect.stringContaining(tokenNamed('deploy')),
      ]);
    },
  );
}

testShowing(
  qwen,
  'launched',
  [/several calls/],
  'a secret in the failure of any but the last call of a batch stops the agent',
  async (space) => {
    const { terminal } = await atTerminal(space, 'launched', [FIRST_OF_TWO, () => new Promise(() => {})], 'yolo');

    await terminal.waitFor('The agent was stopped');
    expect(await terminal.expectSaneShell()).toBe(1);
  },
);

testShowing(
  qwen,
  'launched',
  ['failed load'],
  'without its hooks the agent is stopped before its first call, and leaves a sane terminal',
  async (space) => {
    const deaf = spoiled(agent, 'echo {} > settings.json');
    const { terminal, model } = await atTerminal(space, 'launched', [shell('touch first.ran')], 'yolo', deaf);

    await terminal.waitFor("The agent was stopped. Reins's hooks did not load");
    expect(await terminal.expectSaneShell()).toBe(1);
    expect([model.requests.length > 0, space.has('first.ran')]).toEqual([true, false]);
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'hooks_not_live' }]);
  },
);
