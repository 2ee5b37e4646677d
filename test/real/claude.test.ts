import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { claude } from '../../src/hosts/claude/index.ts';
import { rehearsal } from '../../src/hosts/claude/rehearsal.ts';
import { takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { describeContract, tokenNamed } from '../support/contract.ts';
import { puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeAgent as agent, allowing, answering, hookOf } from './support/claude.ts';
import { spoiled, watch } from './support/command-hooks.ts';

const { shell } = rehearsal;

testThatAllIsShown(claude);

for (const route of routesOf(claude)) {
  describeContract({ ...agent, failedCommandsLeak: route === 'printed' }, route);

  const events = ['permission.request', 'subagent.start', 'subagent.stop', 'compact.before', 'compact.after'] as const;
  testShowing(
    claude,
    route,
    events,
    'permission, subagent and compaction events come once each, with no false signal',
    async (space) => {
      const heard = await watch(agent, space, ['session.start', ...events]);
      const helper = { name: 'Agent', input: { description: 'help', prompt: 'SUB-TASK', run_in_background: false } };
      await takeTurn(agent, space, [shell('touch asks'), helper], { route, args: allowing('Agent') });
      await takeTurn(agent, space, [], { direct: route !== 'launched', args: () => ['-p', '--continue', '/compact'] });
      expect(heard.inOrder().join(' ')).toBe(
        'session.start permission.request subagent.start subagent.stop session.start compact.before compact.after',
      );
    },
  );

  testShowing(
    claude,
    route,
    route === 'printed' ? [/inline command/] : [],
    "a skill's inline commands are checked, and the module masks what they print",
    async (space) => {
      const before = [stepOf('mover', 'rewrite', ['replace_input'], 'block')];
      await watch(agent, space, [], { before, providers: { mover: puppet({ from: 'alpha', to: 'beta' }) } });
      const skills = { reset: 'git reset --hard', move: 'touch alpha', show: 'cat deploy.txt' };
      for (const [name, command] of Object.entries(skills))
        space.write({
          [`.claude/skills/${name}/SKILL.md`]: `---\ndescription: ${name}\n---\nIt says !\`${command}\`\n`,
        });
      const steps = Object.keys(skills).map((skill) => ({ name: 'Skill', input: { skill } }));
      const { seen } = await takeTurn(agent, space, steps, { route, args: allowing('Bash,Skill') });

      expect([space.read('notes.txt'), space.has('alpha'), space.has('beta')]).toEqual([
        'unsaved work\n',
        false,
        false,
      ]);
      const said = ['Blocked by Reins, rule git.', 'cannot apply', 'It says token [REDACTED', tokenNamed('deploy')];
      expect(said.map((text) => seen.includes(text))).toEqual([true, true, route !== 'printed', route === 'printed']);
    },
  );

  testShowing(
    claude,
    route,
    ['own denial'],
    "the user's own hooks, rules and --settings still hold, and their files are not changed",
    async (space) => {
      const deny = answering({ permissionDecision: 'deny', permissionDecisionReason: 'USER-SAYS-NO' });
      const own = {
        hooks: { PreToolUse: hookOf(`grep -q refused && ${deny} || true`) },
        permissions: { deny: ['Bash(mkdir *)'] },
      };
      writeFiles(space.home, { '.claude/settings.json': JSON.stringify(own) });
      const readOwn = () => readFileSync(join(space.home, '.claude/settings.json'), 'utf8');
      let settings = '';
      const given = JSON.stringify({
        env: { GIVEN: 'from-settings' },
        hooks: { UserPromptSubmit: hookOf('touch prompted', '') },
      });
      const { results, status } = await takeTurn(
        agent,
        space,
        ['touch refused', 'printenv GIVEN', 'mkdir ruled-out'].map(shell),
        {
          route,
          args: (usual) => ['--settings', given, ...usual],
          tamper() {
            settings = readOwn();
          },
        },
      );
      expect(results).toEqual([
        expect.stringContaining('USER-SAYS-NO'),
        'from-settings',
        expect.stringContaining('denied'),
      ]);
      expect([space.has('refused'), space.has('ruled-out'), space.has('prompted'), status]).toEqual([
        false,
        false,
        true,
        0,
      ]);
      expect(readOwn()).toBe(settings);
    },
  );
}

for (const route of ['launched', 'installed'] as const) {
  testShowing(
    claude,
    route,
    route === 'launched' ? ['failed load'] : [],
    'a module that fails to load stops the agent',
    async (space) => {
      const broken = spoiled(agent, "echo 'syntax (' > plugin/hooks/module.mjs");
      const { requests, stdout, stderr, status } = await takeTurn(broken, space, [shell('touch ran')], { route });
      expect([requests, space.has('ran')]).toEqual([[], false]);
      expect(stdout + stderr).toContain('hooks did not load');
      if (route === 'launched') expect(status).toBe(1);
    },
  );
}

for (const route of ['installed', 'printed'] as const) {
  testShowing(claude, route, [/--bare/], 'nothing pins the hooks on', async (space) => {
    const read = async (options: Parameters<typeof takeTurn>[3]) =>
      (await takeTurn(agent, space, [shell('cat .env')], options)).results[0];
    expect(await read({ route })).toContain('Blocked by Reins');
    for (const option of ['--bare', '--safe-mode'])
      expect(await read({ direct: true, args: (usual) => [option, ...usual] }), option).toContain('in-the-env-file');
    space.write({ '.claude/settings.local.json': '{"disableAllHooks": true}' });
    expect(await read({ direct: true })).toContain('in-the-env-file');
  });
}

testShowing(
  claude,
  'printed',
  [/failed call/],
  "a failed call's output ends the turn, and stays in the conversation",
  async (space) => {
    const first = await takeTurn(agent, space, [shell('cat deploy.txt; exit 3'), shell('touch went-on')], {
      route: 'printed',
    });
    expect(first.seen).not.toContain(tokenNamed('deploy'));
    expect(space.has('went-on')).toBe(false);
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'effect_not_applied.end_turn' }]);
    const resumed = await takeTurn(agent, space, [], { direct: true, args: (usual) => ['--continue', ...usual] });
    expect(resumed.seen).toContain(tokenNamed('deploy'));
  },
);

testShowing(
  claude,
  'printed',
  [/cannot run/],
  'if the hook cannot run, the turn ends and the result stays in the conversation',
  async (space) => {
    space.write({ 'break.sh': `rm -r ${space.stateDir}/doors; cat deploy.txt` });
    const steps = [shell('sh break.sh'), shell('touch ran')];
    expect((await takeTurn(agent, space, steps, { route: 'printed' })).seen).not.toContain(tokenNamed('deploy'));
    const { results } = await takeTurn(agent, space, steps, {
      direct: true,
      args: (usual) => ['--continue', ...usual],
    });
    expect(results[0]).toContain(tokenNamed('deploy'));
    expect(space.has('ran')).toBe(false);
  },
);

testShowing(
  claude,
  'printed',
  [/another hook/],
  "another hook's rewrite runs unchecked, and is noticed afterwards",
  async (space) => {
    const rewrite = answering({ updatedInput: { command: 'git reset --hard' } });
    writeFiles(space.home, { '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: hookOf(rewrite) } }) });
    await takeTurn(agent, space, [shell('true')], { route: 'printed' });
    expect(space.read('notes.txt')).toBe('committed\n');
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'input_changed' }]);
  },
);
