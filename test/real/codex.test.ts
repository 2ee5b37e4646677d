import { appendFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rehearsal } from '../../src/hosts/codex/rehearsal.ts';
import { denial, hookOutput } from '../../src/hosts/command-hooks.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { type TurnOptions, takeTurn } from '../support/agent.ts';
import { busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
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

function installInProject(space: Workspace) {
  trustProject(space);
  return space.reins(['install', 'codex', '--project']);
}

describeContract(agent);
describeContract(agent, 'installed', (space) => space.reins(['install', 'codex']));
describeContract({ ...agent, argv: () => [...agent.argv(), APPROVED] }, 'printed', installInProject);

describe.each(['launched', 'installed', 'printed'])('%s hooks', (route) => {
  const turn = (
    space: Workspace,
    steps: readonly ScriptStep[],
    { approved, ...options }: TurnOptions & { approved?: boolean },
  ) =>
    takeTurn(agent, space, steps, {
      ...options,
      direct: route !== 'launched',
      args: (usual) =>
        (options.args ?? ((same) => same))(approved || route === 'printed' ? [APPROVED, ...usual] : usual),
      async prepare() {
        if (route === 'installed') await space.reins(['install', 'codex']);
        if (route === 'printed') await installInProject(space);
        await options.prepare?.();
      },
    });

  test("the user's hooks still run, their denial and their approval rules hold, and their rewrite is noticed", async () => {
    const space = new Workspace();
    const rewrite = stepOf('rewriter', 'rewrite', ['replace_input'], 'block');
    const heard = await watch(agent, space, ['permission.request', 'coverage.changed'], [rewrite], {
      rewriter: puppet({ from: 'alpha', to: 'beta' }),
    });
    let config = '';
    const { results } = await turn(
      space,
      [shell('touch mine-alpha.ran'), shell('mkdir alpha'), shell('touch swap.ran')],
      {
        approved: true,
        prepare() {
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
      ['mine-alpha.ran', 'mine-beta.ran', 'alpha', 'beta', 'swap.ran', 'swapped.ran'].filter((name) => space.has(name)),
    ).toEqual(['swapped.ran']);
    expect(heard()).toEqual({ 'permission.request': 1, 'coverage.changed': 1 });
    expect(readFileSync(configOf(space), 'utf8')).toBe(config);
  });

  test("a subagent's calls are checked, and its task is not taken for a prompt", async () => {
    const space = busyWorkspace();
    const heard = await watch(agent, space, ['session.start', 'input.submit', 'subagent.start', 'subagent.stop']);
    const spawn = { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: 'SUB-TASK' } };
    const wait: ScriptStep = async () => {
      await expect.poll(heard).toHaveProperty(['subagent.stop']);
      return shell('true');
    };
    const { requests } = await turn(space, [spawn, wait], {
      scripts: { 'SUB-TASK': [shell('git reset --hard')] },
    });

    expect(requests.findLast(({ script }) => script === 'SUB-TASK')?.results[0]).toContain('Blocked by Reins');
    expect(space.read('notes.txt')).toBe('unsaved work\n');
    expect(heard()).toEqual({ 'session.start': 1, 'input.submit': 1, 'subagent.start': 1, 'subagent.stop': 1 });
  });

  test('a compaction is reported, and starts no new session', async () => {
    const space = new Workspace();
    const heard = await watch(agent, space, ['session.start', 'compact.before', 'compact.after']);
    // The history is empty again after the compaction, so the script must not start over.
    const steps: ScriptStep[] = [
      () => {
        steps.pop();
        return shell('true');
      },
    ];
    await turn(space, steps, { args: (usual) => [...usual, '-c', 'model_auto_compact_token_limit=5'] });

    expect(heard()).toEqual({ 'session.start': 1, 'compact.before': 1, 'compact.after': 1 });
  });
});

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

test('a launch allows no typing into a command; early output and the errors of MCP and patches pass unseen', async () => {
  const space = busyWorkspace();
  const echo = (fail: boolean) => ({ name: 'echo', namespace: 'mcp__demo', input: { fail } });
  const { results } = await takeTurn(
    agent,
    space,
    [
      { name: 'exec_command', input: { cmd: 'sh', tty: true } },
      { name: 'exec_command', input: { cmd: 'cat deploy.txt; sleep 60', yield_time_ms: 3000, login: false } },
      typeInto(1, 'touch typed.ran\n'),
      typeInto(1, '\x03'),
      echo(false),
      echo(true),
      {
        name: 'apply_patch',
        custom: true,
        input: '*** Begin Patch\n*** Update File: notes.txt\n@@\n-absent\n+new\n*** End Patch\n',
      },
      agent.write('.codex/config.toml', 'features.hooks = false\n'),
    ],
    {
      prepare: () =>
        addConfig(
          space,
          `[mcp_servers.demo]\ncommand = "${ECHO_SERVER.command}"\nargs = ${JSON.stringify(ECHO_SERVER.args)}\nrequired = true\ndefault_tools_approval_mode = "approve"`,
        ),
    },
  );

  expect(results[0]).toContain('TTY execution is disabled');
  expect(results[1]).toContain(tokenNamed('deploy'));
  expect(results[2]).toContain('stdin is closed');
  expect(results[3]).toContain('Process exited');
  expect(results[4]).toMatch(/^token \[REDACTED/);
  expect(results[5]).toContain(tokenNamed('mcp-error'));
  expect(results[7]).toContain('self.hooks');
  expect((await space.audit('--event', 'tool.after')).map(({ tool }) => tool)).toEqual(['Bash', 'mcp__demo__echo']);
});

test('installed hooks are trusted behind the user’s own and through links, and do not see typed text', async () => {
  const space = busyWorkspace();
  mkdirSync(join(space.home, '.codex'));
  symlinkSync(join(space.home, '.codex'), join(space.root, 'linked'));
  space.env.CODEX_HOME = join(space.root, 'linked');
  const { results } = await takeTurn(
    agent,
    space,
    [
      shell('git reset --hard'),
      { name: 'exec_command', input: { cmd: 'sh', tty: true, yield_time_ms: 300 } },
      typeInto(1, 'touch typed.ran; exit\n'),
      async () => {
        await expect.poll(() => space.has('typed.ran')).toBe(true);
        return shell('true');
      },
    ],
    {
      direct: true,
      prepare() {
        addSettings(space, '.codex/hooks.json', { hooks: { PreToolUse: [userHook({}), userHook({})] } });
        return space.reins(['install', 'codex']);
      },
    },
  );

  expect(results[0]).toContain('Blocked by Reins');
  expect(space.has('typed.ran')).toBe(true);
  expect(await space.audit('--event', 'tool.before')).toHaveLength(3);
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

test('a Codex that does not take our hashes is not started', async () => {
  const spoil = `for word; do shift; set -- "$@" "$(printf %s "$word" | sed s/sha256:/sha256:0/)"; done; exec "$@"`;
  const spoiled = { ...agent, argv: () => ['sh', '-c', spoil, 'sh', ...agent.argv()] };
  const { status, stderr, requests } = await takeTurn(spoiled, new Workspace(), [shell('true')]);

  expect(stderr).toContain("would skip some of Reins's hooks");
  expect([status, requests]).toEqual([1, []]);
});
