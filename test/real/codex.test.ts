import { appendFileSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codex } from '../../src/hosts/codex/index.ts';
import { rehearsal } from '../../src/hosts/codex/rehearsal.ts';
import { denial, hookOutput } from '../../src/hosts/command-hooks.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { after, busyWorkspace, type Contract, describeContract, tokenNamed } from '../support/contract.ts';
import { puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { codexAgent as agent } from './support/codex.ts';
import { addSettings, ECHO_SERVER, userHook, watch } from './support/command-hooks.ts';

const { shell } = rehearsal;
const configOf = (space: Workspace) => join(space.home, '.codex/config.toml');
const addConfig = (space: Workspace, text: string) => appendFileSync(configOf(space), `${text}\n`);
/** Stands for a person who has approved the hooks in Codex's /hooks screen. */
const APPROVED = '--dangerously-bypass-hook-trust';

/** Types into the command that an earlier call left running. */
const typeInto =
  (at: number, chars: string): ScriptStep =>
  (results) => ({
    name: 'write_stdin',
    input: { session_id: Number(/session ID (\d+)/.exec(results[at] ?? '')?.[1]), chars },
  });

const trustProject = (space: Workspace) =>
  addConfig(space, `[projects.${JSON.stringify(space.project)}]\ntrust_level = "trusted"`);

testThatAllIsShown(codex);

for (const route of routesOf(codex)) {
  const launched = route === 'launched';
  const approving = { ...agent, argv: () => [...agent.argv(), APPROVED] };
  const routed: Contract = route === 'printed' ? { ...approving, afterInstall: trustProject } : agent;
  describeContract(routed, route);

  testShowing(
    codex,
    route,
    ['own denial', 'permission.request', /another hook/],
    "the user's hooks still run, their denial and their approval rules hold, and their rewrite is noticed",
    async (space) => {
      const rewrite = stepOf('rewriter', 'rewrite', ['replace_input'], 'block');
      const heard = await watch(agent, space, ['permission.request', 'coverage.changed'], {
        before: [rewrite],
        providers: { rewriter: puppet({ from: 'alpha', to: 'beta' }) },
      });
      let config = '';
      const { results } = await takeTurn(
        routed,
        space,
        [shell('touch mine-alpha.ran'), shell('mkdir alpha'), shell('touch swap.ran')],
        {
          route,
          args: (usual) => (route === 'printed' ? usual : [APPROVED, ...usual]),
          tamper() {
            const swap = hookOutput('PreToolUse', {
              permissionDecision: 'allow',
              updatedInput: { command: 'touch swapped.ran' },
            });
            const own = JSON.stringify({
              hooks: { PreToolUse: [userHook({ mine: denial('My own hook says no.'), swap })] },
            });
            // In the file that does not hold Reins's hooks.
            if (route === 'installed') trustProject(space);
            writeFiles(route === 'installed' ? space.project : space.home, { '.codex/hooks.json': own });
            writeFiles(space.home, { '.codex/rules/own.rules': 'prefix_rule(pattern=["mkdir"], decision="prompt")\n' });
            config = readFileSync(configOf(space), 'utf8');
          },
        },
      );

      expect(results[0]).toContain('My own hook says no');
      expect(
        ['mine-alpha.ran', 'mine-beta.ran', 'alpha', 'beta', 'swap.ran', 'swapped.ran'].filter((name) =>
          space.has(name),
        ),
      ).toEqual(['swapped.ran']);
      expect(heard()).toEqual({ 'permission.request': 1, 'coverage.changed': 1 });
      expect(readFileSync(configOf(space), 'utf8')).toBe(config);
    },
  );

  testShowing(
    codex,
    route,
    ['subagent.start', 'subagent.stop'],
    "a subagent's calls are checked, and its task is not taken for a prompt",
    async (space) => {
      const heard = await watch(agent, space, ['session.start', 'input.submit', 'subagent.start', 'subagent.stop']);
      const spawn = { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: 'SUB-TASK' } };
      const wait: ScriptStep = async () => {
        await expect.poll(heard).toHaveProperty(['subagent.stop']);
        return shell('true');
      };
      const { requests } = await takeTurn(routed, space, [spawn, wait], {
        route,
        scripts: { 'SUB-TASK': [shell('git reset --hard')] },
      });

      expect(requests.findLast(({ script }) => script === 'SUB-TASK')?.results[0]).toContain('Blocked by Reins');
      expect(space.read('notes.txt')).toBe('unsaved work\n');
      expect(heard()).toEqual({ 'session.start': 1, 'input.submit': 1, 'subagent.start': 1, 'subagent.stop': 1 });
    },
  );

  testShowing(
    codex,
    route,
    ['compact.before', 'compact.after'],
    'a compaction is reported, and starts no new session',
    async (space) => {
      const heard = await watch(agent, space, ['session.start', 'compact.before', 'compact.after']);
      // The history is empty again after the compaction, so the script must not start over.
      const steps: ScriptStep[] = [
        () => {
          steps.pop();
          return shell('true');
        },
      ];
      await takeTurn(routed, space, steps, {
        route,
        args: (usual) => [...usual, '-c', 'model_auto_compact_token_limit=5'],
      });

      expect(heard()).toEqual({ 'session.start': 1, 'compact.before': 1, 'compact.after': 1 });
    },
  );

  const holes = [/leaves it running/, /MCP call/, ...(launched ? [] : [/types into/])];
  testShowing(
    codex,
    route,
    holes,
    'early output and the errors of MCP and patches pass unseen, and only a launch allows no typing',
    async (space) => {
      if (route === 'installed') {
        // The hooks must be trusted behind the user's own, and through a link.
        addSettings(space, '.codex/hooks.json', { hooks: { PreToolUse: [userHook({}), userHook({})] } });
        symlinkSync(join(space.home, '.codex'), join(space.root, 'linked'));
        space.env.CODEX_HOME = join(space.root, 'linked');
      }
      const echo = (fail: boolean) => ({ name: 'echo', namespace: 'mcp__demo', input: { fail } });
      const typed = () => expect.poll(() => space.has('typed.ran')).toBe(!launched);
      const server = `[mcp_servers.demo]\ncommand = "${ECHO_SERVER.command}"\nargs = ${JSON.stringify(ECHO_SERVER.args)}\nrequired = true\ndefault_tools_approval_mode = "approve"`;
      const { results } = await takeTurn(
        routed,
        space,
        [
          { name: 'exec_command', input: { cmd: 'sh', tty: true, yield_time_ms: 300 } },
          { name: 'exec_command', input: { cmd: 'cat deploy.txt; sleep 60', yield_time_ms: 3000, login: false } },
          typeInto(launched ? 1 : 0, 'touch typed.ran\n'),
          after(typed, typeInto(1, '\x03')),
          echo(false),
          echo(true),
          {
            name: 'apply_patch',
            custom: true,
            input: '*** Begin Patch\n*** Update File: notes.txt\n@@\n-absent\n+new\n*** End Patch\n',
          },
          agent.write('.codex/config.toml', 'features.hooks = false\n'),
          shell('git reset --hard'),
        ],
        { route, prepare: () => addConfig(space, server) },
      );

      if (launched)
        expect([results[0], results[2]]).toEqual([
          expect.stringContaining('TTY execution is disabled'),
          expect.stringContaining('stdin is closed'),
        ]);
      expect(space.has('typed.ran')).toBe(!launched);
      expect(results[1]).toContain(tokenNamed('deploy'));
      expect(results[3]).toContain('Process exited');
      expect(results[4]).toMatch(/^token \[REDACTED/);
      expect(results[5]).toContain(tokenNamed('mcp-error'));
      expect(results[7]).toContain('self.hooks');
      expect(results[8]).toContain('Blocked by Reins');
      // Neither piece of typed text is among them.
      expect(await space.audit('--event', 'tool.before')).toHaveLength(7);
      expect((await space.audit('--event', 'tool.after')).map(({ tool }) => tool)).toEqual(['Bash', 'mcp__demo__echo']);
    },
  );
}

test('calls from a script are checked one by one', async () => {
  const space = busyWorkspace();
  const script = (cmd: string) => ({
    name: 'exec',
    custom: true,
    input: `try { text(await tools.exec_command(${JSON.stringify({ cmd })})) } catch (failure) { text(String(failure)) }`,
  });
  const { results, seen } = await takeTurn(agent, space, [script('git reset --hard'), script('cat deploy.txt')], {
    args: (usual) => ['--enable', 'code_mode', ...usual],
  });

  expect(results[0]).toContain('Blocked by Reins');
  expect(results[1]).toContain('token [REDACTED');
  expect(seen).not.toContain(tokenNamed('deploy'));
  expect(space.read('notes.txt')).toBe('unsaved work\n');
});

test('under a launch, installed hooks are switched off, and a resumed session is covered', async () => {
  const space = busyWorkspace();
  await takeTurn(agent, space, [shell('touch first.ran')]);
  const { results, stderr } = await takeTurn(agent, space, [shell('true'), shell('git reset --hard')], {
    prepare: () => space.reins(['install', 'codex']),
    args: (usual) => [
      ...usual.slice(0, -1),
      '-c',
      'hide_agent_reasoning=true',
      'resume',
      '--last',
      '-c',
      'model_verbosity=low',
      ...usual.slice(-1),
    ],
  });

  expect(results[1]).toContain('Blocked by Reins');
  expect(stderr.match(/^hook: PreToolUse$/gm)).toHaveLength(1);
});

test.each([
  ['hooks that are switched off', 'hooks = false', /switches hooks off/],
  ['settings that Codex cannot read', 'not toml', /did not say which hooks/],
])('%s stop the launch before the model is asked', async (_what, line, message) => {
  const space = new Workspace();
  const { status, stderr, requests } = await takeTurn(agent, space, [shell('true')], {
    prepare: () => addConfig(space, line),
  });

  expect(stderr).toMatch(message);
  expect([status, requests]).toEqual([1, []]);
});

testShowing(
  codex,
  'launched',
  ['failed load'],
  'a Codex that does not take our hashes is not started',
  async (space) => {
    const spoil = `for word; do shift; set -- "$@" "$(printf %s "$word" | sed s/sha256:/sha256:0/)"; done; exec "$@"`;
    const spoiled = { ...agent, argv: () => ['sh', '-c', spoil, 'sh', ...agent.argv()] };
    const { status, stderr, requests } = await takeTurn(spoiled, space, [shell('true')]);

    expect(stderr).toContain("would skip some of Reins's hooks");
    expect([status, requests]).toEqual([1, []]);
  },
);
