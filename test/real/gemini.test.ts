import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hookOutput } from '../../src/hosts/command-hooks.ts';
import { gemini } from '../../src/hosts/gemini/index.ts';
import { rehearsal } from '../../src/hosts/gemini/rehearsal.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { PROMPT, setUpRoute, takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
import { writeFiles } from '../support/scratch.ts';
import type { Workspace } from '../support/workspace.ts';
import {
  addSettings,
  ECHO_SERVER,
  editing,
  FOLLOW_UP,
  onceEach,
  promptAsEditor,
  setStage,
  spoiled,
  submit,
  userHook,
  watch,
} from './support/command-hooks.ts';
import { geminiAgent as agent } from './support/gemini.ts';
import { Terminal } from './support/terminal.ts';

const { shell } = rehearsal;
const SETTINGS = '.gemini/settings.json';
const extensionsOf = (space: Workspace) => join(space.home, '.gemini/extensions');
const rewritesTo = (command: string) => hookOutput('BeforeTool', { tool_input: { command } });

/** On the oldest Node that Reins runs on, where the interlock must work too. */
const onOwnNode = { ...agent, argv: () => [process.execPath, ...agent.argv().slice(1)] };

testThatAllIsShown(gemini);
for (const route of routesOf(gemini)) describeContract(agent, route);

testShowing(
  gemini,
  'launched',
  ['own denial'],
  "other hooks still run, the check sees what they rewrote, and the user's files are left as they were",
  async (space) => {
    space.write({ '.aws/credentials': 'in-the-credentials\n' });
    const echo = (fail: boolean) => ({ name: 'mcp_demo_echo', input: { fail } });
    let settings = '';
    const { results, seen, requests } = await takeTurn(
      agent,
      space,
      [
        shell('touch mine.ran'),
        shell('echo by-settings'),
        shell('echo by-extension'),
        { name: 'read_file', input: { file_path: '@.aws/credentials' } },
        echo(false),
        echo(true),
        { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'SUB-TASK' } },
        { name: 'run_shell_command', input: { command: 'cat credentials', dir_path: '.aws' } },
      ],
      {
        scripts: { 'SUB-TASK': [shell('git reset --hard'), { name: 'complete_task', input: { result: 'done' } }] },
        args: (usual) => ['-e', 'zebra', ...usual],
        async prepare() {
          await space.reins(['install', 'gemini']);
          const { hooks } = JSON.parse(readFileSync(join(space.home, SETTINGS), 'utf8'));
          hooks.BeforeTool.unshift(userHook({ mine: { decision: 'deny', reason: 'My own hook says no.' } }));
          hooks.BeforeTool.push(userHook({ 'by-settings': rewritesTo('git reset --hard') }));
          settings = addSettings(space, SETTINGS, { hooks, mcpServers: { demo: ECHO_SERVER } });
          writeFiles(extensionsOf(space), {
            'zebra/gemini-extension.json': JSON.stringify({ name: 'zebra', version: '1.0.0' }),
            'zebra/hooks/hooks.json': JSON.stringify({
              hooks: { BeforeTool: [userHook({ 'by-extension': rewritesTo('git reset --hard') })] },
            }),
          });
          symlinkSync(join(space.stateDir, 'doors/killed/extension'), join(extensionsOf(space), '~reins-killed'));
        },
      },
    );

    expect(results[0]).toContain('My own hook says no.');
    expect(space.has('mine.ran')).toBe(false);
    for (const at of [1, 2, 3, 7]) expect(results[at], `call ${at}`).toContain('Blocked by Reins');
    for (const at of [4, 5]) expect(results[at]).toContain('token [REDACTED');
    for (const secret of ['in-the-credentials', tokenNamed('mcp'), tokenNamed('mcp-error')])
      expect(seen).not.toContain(secret);
    expect(requests.findLast(({ script }) => script === 'SUB-TASK')?.results[0]).toContain('Blocked by Reins');
    expect(space.read('notes.txt')).toBe('unsaved work\n');
    // The installed hooks stand back.
    expect(await space.audit('--event', 'tool.before')).toHaveLength(9);
    expect(readFileSync(join(space.home, SETTINGS), 'utf8')).toBe(settings);
    expect(readdirSync(extensionsOf(space))).toEqual(['reins', 'zebra']);
  },
);

test("a Gemini CLI that starts beside a launch is left alone, and can resume the launch's session", async () => {
  const space = busyWorkspace();
  const beside: ScriptStep = async () => {
    const steps = [shell('true'), shell('cat deploy.txt')];
    const { results } = await takeTurn(agent, space, steps, {
      direct: true,
      args: (usual) => ['--resume', 'latest', ...usual],
    });
    expect(results).toEqual([
      expect.stringContaining('from-the-launch []'),
      expect.stringContaining(tokenNamed('deploy')),
    ]);
    return shell('cat deploy.txt');
  };
  const { results } = await takeTurn(onOwnNode, space, [shell('echo from-the-launch "[$NODE_OPTIONS]"'), beside]);

  expect(results[1]).toContain('token [REDACTED');
});

for (const route of routesOf(gemini)) {
  // A project's hooks run only in a folder that is trusted.
  const trust = route === 'printed' ? 'TRUST_FOLDER' : 'DO_NOT_TRUST';
  testShowing(
    gemini,
    route,
    ['permission.request', 'compact.before', /only a compression/],
    `at a terminal, with ${trust}: a block, a request for permission and two compressions`,
    async (space) => {
      const once = ['session.start', 'permission.request', 'compact.before', 'session.end'] as const;
      const heard = await watch(agent, space, [...once, 'turn.stop']);
      const { model, env } = await setStage(agent, space, [shell('git reset --hard'), shell('touch asked.ran')]);
      // The turn's last reply says that the context is nearly full.
      const GOOGLE_GEMINI_BASE_URL = await editing(model.url, (reply) =>
        reply.includes('"done"') && !heard()['turn.stop']
          ? reply.replace('"promptTokenCount":10', '"promptTokenCount":600000')
          : reply,
      );
      writeFiles(space.home, { '.gemini/trustedFolders.json': JSON.stringify({ [space.project]: trust }) });
      const command = await setUpRoute(agent, space, route);
      const terminal = new Terminal(space, { ...env, GOOGLE_GEMINI_BASE_URL, GEMINI_CLI_TRUST_WORKSPACE: '' });
      terminal.run([...command, '--model', 'gemini-2.5-flash', '--prompt-interactive', PROMPT]);

      await terminal.waitFor(/Allow once/);
      expect(terminal.screen()).toContain('Blocked by Reins');
      terminal.press('Enter');
      await expect.poll(heard).toHaveProperty(['turn.stop']);
      const askedSoFar = model.requests.length;
      await submit(terminal, FOLLOW_UP, () => model.requests.length > askedSoFar);
      await expect.poll(heard).toHaveProperty(['turn.stop'], 2);
      expect(model.requests.some(({ body }) => body.includes('<state_snapshot>'))).toBe(true);
      expect(heard()).not.toHaveProperty(['compact.before']);
      await submit(terminal, '/compress', () => heard()['compact.before']);
      await submit(terminal, '/quit', () => heard()['session.end']);

      expect(await terminal.expectSaneShell()).toBe(0);
      expect([space.read('notes.txt'), space.has('asked.ran')]).toEqual(['unsaved work\n', true]);
      expect(heard()).toEqual({ ...onceEach(once), 'turn.stop': 2 });
      if (route === 'launched') expect(readdirSync(extensionsOf(space))).toEqual([]);
    },
  );
}

testShowing(
  gemini,
  'launched',
  ['failed load'],
  'without its hooks the agent is stopped before its first call',
  async (space) => {
    const deaf = spoiled(onOwnNode, 'echo {} > extension/hooks/hooks.json');
    const { status, stderr, requests } = await takeTurn(deaf, space, [shell('touch first.ran')]);

    expect(stderr).toContain("The agent was stopped. Reins's hooks did not load");
    expect([status, requests.length, space.has('first.ran')]).toEqual([1, 1, false]);
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'hooks_not_live' }]);
  },
);

for (const route of ['installed', 'printed'] as const) {
  testShowing(
    gemini,
    route,
    ['own denial', /later hook/, /inject/],
    "another hook's denial stands, and neither its rewrite nor injected output is seen",
    async (space) => {
      space.write({
        'background.txt': `token ${tokenNamed('background')}\n`,
        [SETTINGS]: JSON.stringify({ tools: { shell: { backgroundCompletionBehavior: 'inject' } } }),
      });
      const own = userHook({
        swap: rewritesTo('cat .env'),
        mine: { decision: 'deny', reason: 'My own hook says no.' },
      });
      const tamper = () => {
        const { hooks = {}, ...rest } = JSON.parse(space.read(SETTINGS));
        const BeforeTool = [...(hooks.BeforeTool ?? []), own];
        space.write({ [SETTINGS]: JSON.stringify({ ...rest, hooks: { ...hooks, BeforeTool } }) });
      };
      // Without a terminal, only a subagent is given a background command's output.
      const inBackground = [
        {
          name: 'run_shell_command',
          input: {
            command: 'until [ -e go ]; do sleep 0.1; done; cat background.txt; touch printed',
            is_background: true,
          },
        },
        shell('touch go; until [ -e printed ]; do sleep 0.1; done; sleep 1'),
        shell('true'),
        { name: 'complete_task', input: { result: 'done' } },
      ];
      const { results, seen } = await takeTurn(
        agent,
        space,
        [
          shell('echo swap'),
          shell('git reset --hard'),
          shell('touch mine.ran'),
          { name: 'invoke_agent', input: { agent_name: 'generalist', prompt: 'SUB-TASK' } },
        ],
        { route, scripts: { 'SUB-TASK': inBackground }, args: (usual) => ['--extensions', 'none', ...usual], tamper },
      );

      expect(results[0]).toContain('PLAIN_SETTING');
      expect(results[1]).toContain('Blocked by Reins');
      expect(results[2]).toContain('My own hook says no.');
      expect(space.has('mine.ran')).toBe(false);
      expect(seen.includes(tokenNamed('background'))).toBe(true);
      expect(await space.audit('--event', 'coverage.changed')).toEqual([]);
    },
  );

  testShowing(gemini, route, [/--acp/], 'with --acp, the hooks see no tool call', async (space) => {
    const { model, env } = await setStage(agent, space, [shell('cat .env deploy.txt')]);
    await promptAsEditor(
      space,
      [...(await setUpRoute(agent, space, route)), '--acp', '--yolo', '--model', 'gemini-2.5-flash'],
      env,
    );

    expect(model.requests.findLast(({ script }) => script === PROMPT)?.results[0]).toContain(tokenNamed('deploy'));
  });
}
