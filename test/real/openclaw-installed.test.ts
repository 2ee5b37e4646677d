import { readFileSync, writeFileSync } from 'node:fs';
import JSON5 from 'json5';
import { expect, test } from 'vitest';
import { rehearsal } from '../../src/hosts/openclaw/rehearsal.ts';
import { PROMPT, takeTurn } from '../support/agent.ts';
import { run } from '../support/command.ts';
import { busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
import { puppet, stepOf } from '../support/policy.ts';
import type { Workspace } from '../support/workspace.ts';
import { watch } from './support/command-hooks.ts';
import { addOwnPlugin, addToConfig, configFile, gateway, local } from './support/openclaw.ts';

const { shell } = rehearsal;
const install = async (space: Workspace) =>
  expect(await space.reins(['install', 'openclaw'])).toMatchObject({ status: 0 });

describeContract(local, 'installed', install);

test("a running gateway comes under the policy, from a JSON5 config; another plugin's denial and approved input win", async () => {
  const space = busyWorkspace();
  const rewrite = stepOf('mover', 'rewrite', ['replace_input'], 'block');
  const watched = [
    'session.start',
    'session.end',
    'subagent.start',
    'subagent.stop',
    'compact.before',
    'compact.after',
  ] as const;
  const heard = await watch(local, space, watched, [rewrite], {
    mover: puppet({ from: 'alpha.txt', to: 'beta.txt' }),
  });
  const agent = gateway(async ({ say, post, approveAll }, prompt) => {
    await install(space);
    const covered = async () => {
      await post('/tools/invoke', { tool: 'session_status', args: {} });
      return space.audit('--event', 'tool.before');
    };
    await expect.poll(covered, { interval: 1000, timeout: 120_000 }).not.toEqual([]);
    await approveAll();
    await say(prompt);
    await expect.poll(heard).toHaveProperty(['subagent.stop']);
    expect(heard(), 'over HTTP').toEqual({ 'subagent.start': 1, 'subagent.stop': 1 });
    const cli = (...args: string[]) => run([...local.argv(), ...args], { cwd: space.project, env: space.env });
    await cli('agent', '--agent', 'main', '--message', 'Hello.');
    await cli('sessions', 'compact', 'agent:main:main');
  });
  const { results, seen, stderr } = await takeTurn(
    agent,
    space,
    [
      shell('git reset --hard'),
      shell('cat deploy.txt'),
      agent.write('own-denied.txt', ''),
      agent.write('own-approval.alpha.txt', 'approved'),
      { name: 'read', input: { path: 'own-asks-for-env.txt' } },
      { name: 'tool_call', input: { id: 'sessions_spawn', args: { task: 'SUB-TASK' } } },
    ],
    {
      direct: true,
      args: () => ['gateway', 'run'],
      prepare() {
        addOwnPlugin(space);
        writeFileSync(configFile(space), JSON5.stringify(JSON.parse(readFileSync(configFile(space), 'utf8')), null, 2));
      },
    },
  );
  expect(results[0], stderr).toContain('Blocked by Reins');
  expect(results[1]).toContain('token [REDACTED');
  expect(seen).not.toContain(tokenNamed('deploy'));
  expect(results[2]).toContain('The own plugin says no.');
  expect(space.has('own-denied.txt')).toBe(false);
  // The hole: the policy's rewrite is dropped, and the plugin's is not checked.
  expect([space.has('own-approval.alpha.txt'), space.has('own-approval.beta.txt')], results[3]).toEqual([true, false]);
  expect(results[4]).toContain('PLAIN_SETTING');
  expect(heard()).toEqual(Object.fromEntries(watched.map((name) => [name, 1])));
  expect(await space.audit('--event', 'coverage.changed')).toMatchObject([
    { rule: 'input_changed' },
    { rule: 'input_changed' },
  ]);
});

test('under a launch the installed plugin does not fire as well', async () => {
  const space = busyWorkspace();
  await takeTurn(local, space, [shell('true')], { prepare: () => install(space) });
  expect(await space.audit('--event', 'tool.before')).toHaveLength(1);
});

test.each([
  ['`agent exec`', {}, () => ['agent', 'exec', PROMPT]],
  ['a plugin that is switched off', { plugins: { deny: ['reins'] } }, undefined],
])('the hole of %s is still there', async (_, settings, args) => {
  const space = busyWorkspace();
  const prepare = async () => {
    await install(space);
    addToConfig(space, settings);
  };
  await takeTurn(local, space, [shell('git reset --hard')], { direct: true, prepare, args });
  expect(space.read('notes.txt')).toBe('committed\n');
});
