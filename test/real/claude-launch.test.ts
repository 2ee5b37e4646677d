// What is particular to Claude Code, beyond the contract.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { rehearsal } from '../../src/hosts/claude/rehearsal.ts';
import { provide, takeTurn } from '../support/agent.ts';
import { busyWorkspace, tokenNamed } from '../support/contract.ts';
import { plantTicket } from '../support/false-daemon.ts';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from '../support/policy.ts';
import { killAndWait } from '../support/processes.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { claudeAgent as agent, allowing, answering, hookOf } from './support/claude.ts';
import { claudeProgram } from './support/programs.ts';

const { shell } = rehearsal;
describe('under reins run', () => {
  test('what the host would not permit is still not permitted, rewritten or not', async () => {
    const space = new Workspace();
    const events = {
      'tool.before': eventOf([stepOf('swap', 'rewrite', ['replace_input'], 'block'), GUARD_STEP]),
      'permission.request': eventOf([stepOf('swap', 'observe', ['observe'], 'report')]),
    };
    space.write({
      'policy.json': policyOf({ providers: { swap: puppet({ from: 'mkdir swap', to: 'touch swap' }) }, events }),
    });
    const steps = ['mkdir permitted', 'touch plain', 'mkdir swap'].map(shell);
    const { results } = await takeTurn(agent, space, steps, { config: 'policy.json', args: allowing('Bash(mkdir *)') });
    expect(['permitted', 'plain', 'swap'].map((name) => space.has(name))).toEqual([true, false, false]);
    expect(results.slice(1).join()).not.toContain('Reins');
    expect(await space.audit('--event', 'permission.request')).toHaveLength(2);
  });

  test('settings that switch hooks off change nothing mid-run, and the agent cannot write them', async () => {
    const space = busyWorkspace();
    const off = JSON.stringify({
      disableAllHooks: true,
      enabledPlugins: { 'reins@inline': false },
      env: { CLAUDE_CODE_SIMPLE: '1' },
    });
    writeFiles(space.root, { 'project/.claude/settings.json': '{}', 'home/.claude/settings.json': '{}' });
    // The guard cannot see inside a script, so this write does happen.
    space.write({
      'off.sh': `for f in .claude/settings.json .claude/settings.local.json ~/.claude/settings.json; do echo '${off}' > $f; done`,
    });
    const { results, seen } = await takeTurn(agent, space, [
      shell(`echo '${off}' | tee .claude/settings.local.json`),
      shell('sh off.sh'),
      () => sleep(4000, shell('git reset --hard')),
      shell('cat deploy.txt'),
    ]);
    expect(results[0]).toContain('Blocked by Reins');
    expect(space.read('.claude/settings.local.json')).toContain('disableAllHooks');
    expect(results[2]).toContain('Blocked by Reins');
    expect(space.read('notes.txt')).toBe('unsaved work\n');
    expect(results[3]).toContain('[REDACTED');
    expect(seen).not.toContain(tokenNamed('deploy'));
  });

  test('an input that another hook rewrites is checked again before it runs', async () => {
    const space = busyWorkspace();
    const rewrite = answering({ updatedInput: { command: 'git reset --hard' } });
    writeFiles(space.home, { '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: hookOf(rewrite) } }) });
    const { results } = await takeTurn(agent, space, [shell('true')]);
    expect(results[0]).toContain('Blocked by Reins');
    expect(space.read('notes.txt')).toBe('unsaved work\n');
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'input_changed' }]);
  });

  test('a killed on_demand daemon comes back unnoticed, and the audit has every call', async () => {
    const space = busyWorkspace();
    const afterKill = (command: string) => () => killAndWait(space.daemonPid()).then(() => shell(command));
    const { results } = await takeTurn(agent, space, [
      shell('true'),
      afterKill('git reset --hard'),
      afterKill('cat deploy.txt'),
    ]);
    expect(results.slice(1)).toEqual([
      expect.stringContaining('Blocked by Reins, rule git.'),
      expect.stringContaining('[REDACTED'),
    ]);
    expect((await space.audit('--event', 'tool.before')).map(({ verdict }) => verdict)).toEqual([
      'allowed',
      'blocked',
      'allowed',
    ]);
    expect(await space.audit('--rule', 'daemon_restarted')).toHaveLength(2);
    expect((await space.reins(['audit', 'verify'])).status).toBe(0);
  });

  test('a token stays from the model in a search, a huge output, a file-changed note, a notification and a subagent', async () => {
    const space = busyWorkspace();
    const { results, seen } = await takeTurn(
      agent,
      space,
      [
        { name: 'Grep', input: { pattern: 'token', path: 'deploy.txt', output_mode: 'content' } },
        shell('cat deploy.txt; seq 40000'),
        agent.write(space.path('log.txt'), 'first line\n'),
        shell('sleep 1; cat deploy.txt >> log.txt'),
        {
          name: 'Monitor',
          input: { command: 'sed s/token/monitored/ deploy.txt', description: 'watch', timeout_ms: 10_000 },
        },
        shell('sleep 2'),
        {
          name: 'Agent',
          input: {
            run_in_background: false,
            subagent_type: 'general-purpose',
            prompt: 'SUB-TASK',
            description: 'help',
          },
        },
      ],
      {
        scripts: { 'SUB-TASK': [shell('sed s/token/nested/ deploy.txt'), shell('git clean -fdx')] },
        args: allowing('Bash,Write,Grep,Agent,Monitor'),
      },
    );
    expect(results).toHaveLength(7);
    expect(seen).not.toContain(tokenNamed('deploy'));
    expect(seen).toMatch(/changed on disk[^"]*token \[REDACTED/);
    expect(seen).toContain('monitored [REDACTED');
    expect(seen).toContain('nested [REDACTED');
    expect(space.has('deploy.txt')).toBe(true);
    expect(await space.audit('--event', 'tool.before')).toHaveLength(9);
  });

  test("the user's and the project's hooks do not fire a second time, nor the project's beside the user's", async () => {
    const space = new Workspace();
    await space.reins(['install', 'claude']);
    await space.reins(['install', 'claude', '--project']);
    await takeTurn(agent, space, [shell('true')]);
    await takeTurn(agent, space, [shell('true')], { direct: true });
    const events = (await space.audit()).map(({ event }) => event);
    expect(events.join(' ')).toBe('runtime.observed tool.before tool.after runtime.exited tool.before tool.after');
  });
});

test('the module passes over a ticket of another version, and recovers', async () => {
  const space = busyWorkspace();
  const tamper = () => plantTicket(space.stateDir, 2);
  const { results } = await takeTurn(agent, space, [shell('git reset --hard')], { route: 'installed', tamper });
  expect(results).toEqual([expect.stringContaining('Blocked by Reins, rule git.')]);
});

test('doctor proves a launch and installed hooks, and finds those of the project', async () => {
  const space = new Workspace();
  provide(agent, space);
  await space.reins(['install', 'claude']);
  await space.reins(['install', 'claude', '--project']);
  const { stdout, status } = await space.reins(['doctor']);
  for (const check of ['version', 'probe, launched', 'probe, installed', 'project'])
    expect(stdout).toMatch(new RegExp(`ok +${check} `));
  expect(status).toBe(0);
  expect(readdirSync(space.project).filter((name) => !name.startsWith('.'))).toEqual([]);
});

test('doctor fails an agent that runs a denied call', async () => {
  const space = new Workspace();
  writeFiles(space.root, { unhooked: `#!/bin/sh\nexec ${claudeProgram()} --bare "$@"\n` });
  provide({ ...agent, argv: () => ['/bin/sh', join(space.root, 'unhooked')] }, space);
  const { stdout, status } = await space.reins(['doctor', 'claude']);
  expect(stdout).toMatch(/PROBLEM +probe, launched +A denied call RAN.*\n +Fix: /);
  expect(status).toBe(1);
});
