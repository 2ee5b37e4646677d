import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hookOutput } from '../../src/hosts/command-hooks.ts';
import { qoder } from '../../src/hosts/qoder/index.ts';
import { rehearsal } from '../../src/hosts/qoder/rehearsal.ts';
import type { Rehearsal } from '../../src/hosts/rehearsal/rehearsal.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { REINS } from '../support/command.ts';
import { busyWorkspace, type Contract, describeContract, tokenNamed } from '../support/contract.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { policyOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { HASTENED_CLOCK, installing, launchRequest, standIn, watchEvents } from './stand-ins/agents.ts';

/** The real program takes no model but its own. */
const scripted: Rehearsal = {
  ...rehearsal,
  stage: async (setting) => ({ ...(await rehearsal.stage(setting)), env: { STAND_IN_MODEL: setting.modelUrl } }),
};
const { shell } = rehearsal;

const agent: Contract = {
  host: { ...qoder, rehearsal: async () => scripted },
  argv: () => standIn(qoder),
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'turn.stop', 'session.end'],
  afterInstall: (space, route) => route === 'printed' && asTeammate(space),
};

function asTeammate(space: Workspace): void {
  expect(space.read('.qoder/settings.json')).not.toContain(space.root);
  // As for a teammate, whose first hook has to set the door up.
  rmSync(join(space.stateDir, 'doors/qoder-printed'), { recursive: true });
  writeFiles(space.root, { 'bin/reins': `#!/bin/sh\nexec ${REINS.map(quoteForShell).join(' ')} "$@"\n` });
  chmodSync(join(space.root, 'bin/reins'), 0o755);
}

test('a printed command blocks and masks, but a result goes out if the hook itself cannot run', async () => {
  const space = busyWorkspace();
  const prepare = async () => {
    const groups = [{ hooks: [{ command: (await space.reins(['hook', 'qoder', '--print'])).stdout }] }];
    const removal = `grep -q last-call && rm ${quoteForShell(join(space.stateDir, 'doors/qoder-printed/relay'))}`;
    const hooks = { PreToolUse: [...groups, { hooks: [{ command: removal }] }], PostToolUse: groups };
    writeFiles(space.home, { '.qoder/settings.json': JSON.stringify({ hooks }) });
  };
  const steps = ['git reset --hard', 'cat deploy.txt', 'cat deploy.txt # last-call'].map(shell);
  const { results } = await takeTurn(agent, space, steps, { direct: true, prepare });
  expect(space.read('notes.txt')).toBe('unsaved work\n');
  expect(results[1]).toContain('[REDACTED');
  expect(results[2]).toContain(tokenNamed('deploy'));
});

test("a project's hooks stand back for the user's, and decide again when a session is resumed without those", async () => {
  const space = new Workspace();
  await installing(qoder)(space);
  await space.reins(['install', 'qoder', '--project']);
  const [users, projects] = [space.home, space.project].map((folder) => {
    const { hooks } = JSON.parse(readFileSync(join(folder, '.qoder/settings.json'), 'utf8'));
    return new Hook(space, hooks.PreToolUse[0].hooks[0].command);
  });
  expect(await users?.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
  expect(await projects?.before(DESTRUCTIVE)).toBe('allowed');
  await users?.before('', { hook_event_name: 'SessionEnd' });
  expect(await projects?.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
});

testThatAllIsShown(qoder);

for (const route of routesOf(qoder)) {
  describeContract(agent, route);

  const names = ['permission.request', 'compact.before', 'compact.after', 'subagent.start', 'subagent.stop'] as const;
  testShowing(qoder, route, names, 'reports the other events, less the restart after a compaction', async (space) => {
    const heard = await watchEvents(qoder, space, ['session.start', ...names]);
    const fire = shell(': fire PermissionRequest PreCompact SessionStart PostCompact SubagentStart SubagentStop');
    await takeTurn(agent, space, [fire], { route });
    expect(heard().map(({ name }) => name)).toEqual(['session.start', ...names]);
  });

  testShowing(
    qoder,
    route,
    [/crashes/],
    "masks stderr too, but not a crash's message or output with no record",
    async (space) => {
      const crash = { name: 'Read', input: { file_path: tokenNamed('crash') } };
      const steps = [
        shell('echo out; cat deploy.txt >&2'),
        crash,
        { name: 'Unrecorded', input: { file_path: 'deploy.txt' } },
      ];
      const { results } = await takeTurn(agent, space, steps, { route });
      expect(results[0]).toMatch(/^out\n+token \[REDACTED/);
      expect(results[1]).toContain(tokenNamed('crash'));
      expect(results[2]).toContain(tokenNamed('deploy'));
    },
  );

  testShowing(
    qoder,
    route,
    ['own denial', /another hook/, /cannot run/],
    "another hook's denial stands, its rewrite is noticed, and a result goes out if Reins's hook cannot run",
    async (space) => {
      const rewrite = hookOutput('PreToolUse', { updatedInput: { command: 'touch swapped.ran' } });
      const own = `case "$(cat)" in *own.ran*) echo mine >&2; exit 2;; *swap-me*) echo '${JSON.stringify(rewrite)}';; esac`;
      space.write({
        '.qoder/settings.local.json': JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command: own }] }] } }),
        // The project's hooks would set their door up again with the `reins` on PATH.
        'break.sh': 'rm -f ../bin/reins "$HOME"/.local/state/reins/doors/*/relay; cat deploy.txt',
      });
      const { results } = await takeTurn(agent, space, ['touch own.ran', 'echo swap-me', 'sh break.sh'].map(shell), {
        route,
      });

      expect(results[0]).toContain('mine');
      expect([space.has('own.ran'), space.has('swapped.ran')]).toEqual([false, true]);
      expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'input_changed' }]);
      expect(results[2]).toContain(tokenNamed('deploy'));
    },
  );
}

describe('a launch of the stand-in', () => {
  test("keeps the user's hooks and their denials, says it is unverified, and notices a later rewrite", async () => {
    const space = busyWorkspace();
    const hooks = (command: string) =>
      JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } });
    const rewrite = {
      hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command: 'touch swapped.ran' } },
    };
    writeFiles(space.home, { '.qoder/settings.json': hooks('grep -q own.ran && { echo mine >&2; exit 2; }') });
    const given = hooks(`grep -q swap-me && echo '${JSON.stringify(rewrite)}'`);
    const switchOff = () => {
      space.write({ '.qoder/settings.local.json': '{"disableAllHooks":true}' });
      return shell('git reset --hard');
    };
    const steps = [shell('touch own.ran'), shell('echo swap-me'), agent.write('.qoder/settings.json', '{}'), switchOff];
    const { results, stderr } = await takeTurn(agent, space, steps, {
      args: (usual) => [...usual, '--settings', given],
    });

    expect(results[0]).toContain('mine');
    expect(space.has('swapped.ran')).toBe(true);
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'input_changed' }]);
    expect(results[2]).toContain('self.hooks');
    expect(space.read('notes.txt')).toBe('unsaved work\n');
    expect(stderr).toContain('Support for Qoder CLI is unverified');
  });

  test('is not checked twice when hooks are installed too', async () => {
    const space = new Workspace();
    await takeTurn(agent, space, [shell('true')], { prepare: () => installing(qoder)(space) });
    expect(await space.audit('--event', 'tool.before')).toHaveLength(1);
  });
});

test.each([
  ['--headless-fast-hooks', { args: ['--headless-fast-hooks'] }],
  ['--setting-sources', { args: ['--setting-sources=user'] }],
  ['-w', { args: ['-w', '..'] }],
  ['remote-control', { args: ['remote-control'] }],
  ['QODER_HEADLESS_FAST_HOOKS', { env: { QODER_HEADLESS_FAST_HOOKS: 'on' } }],
  ['disableAllHooks', { args: ['--settings={"disableAllHooks":true}'] }],
  ['hooksConfig.enabled', { env: { QODER_CONFIG_DIR_NAME: 'other' } }],
])('a launch is refused for %s', (cause, rest) => {
  const space = new Workspace({ 'other/settings.json': '\uFEFF{"hooksConfig": {"enabled": false}} // off' });
  expect(() => qoder.prepareLaunch(launchRequest(qoder, space, rest))).toThrow(cause);
});

test('a resumed session is launched, and a headless one must prove its hooks', async () => {
  const launch = await qoder.prepareLaunch(
    launchRequest(qoder, new Workspace(), { args: ['-c', '-p', 'go'], interactive: true }),
  );
  expect(launch.argv).toEqual(['qodercli', '--settings', expect.stringMatching(/settings.json$/), '-c', '-p', 'go']);
  expect(launch.proofWithinMs).toBeGreaterThan(0);
});

testShowing(
  qoder,
  'launched',
  ['failed load'],
  'an agent whose hooks are never heard from is stopped',
  async (space) => {
    const agents = { deaf: { adapter: 'qoder', argv: ['sh', '-c', 'touch time.up; exec sleep 120', 'qodercli'] } };
    space.write({ 'deaf.yaml': policyOf({ agents }) });
    const { status, stderr } = await space.startReins(['run', '--config', 'deaf.yaml', 'deaf'], HASTENED_CLOCK).done;
    expect([status, stderr]).toEqual([1, expect.stringContaining('hooks did not load in Qoder CLI')]);
  },
);
