import { readFileSync, writeFileSync } from 'node:fs';
import JSON5 from 'json5';
import { expect } from 'vitest';
import { openclaw } from '../../src/hosts/openclaw/index.ts';
import { rehearsal } from '../../src/hosts/openclaw/rehearsal.ts';
import { PROMPT, setUpRoute, type TurnOptions, takeTurn } from '../support/agent.ts';
import { testShowing, testThatAllIsShown } from '../support/claims.ts';
import { type Contract, describeContract, tokenNamed } from '../support/contract.ts';
import { puppet, stepOf } from '../support/policy.ts';
import type { Workspace } from '../support/workspace.ts';
import { onceEach, spoiled, watch } from './support/command-hooks.ts';
import {
  addOwnPlugin,
  addToConfig,
  configFile,
  GATEWAY_EVENTS,
  gateway,
  local,
  throughCommandLine,
} from './support/openclaw.ts';

const { shell } = rehearsal;

testThatAllIsShown(openclaw, ['installed']);
describeContract(local, 'installed');

testShowing(
  openclaw,
  'installed',
  [...GATEWAY_EVENTS, 'own denial', /HTTP API/, /asks for approval/],
  "a running gateway comes under the policy, from a JSON5 config; another plugin's denial and approved input win",
  async (space) => {
    const heard = await watch(local, space, GATEWAY_EVENTS, {
      before: [stepOf('mover', 'rewrite', ['replace_input'], 'block')],
      providers: { mover: puppet({ from: 'alpha.txt', to: 'beta.txt' }) },
    });
    const agent = gateway(async ({ say, post, approveAll }, prompt) => {
      await setUpRoute(local, space, 'installed');
      const covered = async () => {
        await post('/tools/invoke', { tool: 'session_status', args: {} });
        return space.audit('--event', 'tool.before');
      };
      await expect.poll(covered, { interval: 1000, timeout: 120_000 }).not.toEqual([]);
      await approveAll();
      await say(prompt);
      await expect.poll(heard).toHaveProperty(['subagent.stop']);
      expect(heard(), 'over HTTP').toEqual({ 'subagent.start': 1, 'subagent.stop': 1 });
      await throughCommandLine(space);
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
          writeFileSync(
            configFile(space),
            JSON5.stringify(JSON.parse(readFileSync(configFile(space), 'utf8')), null, 2),
          );
        },
      },
    );
    expect(results[0], stderr).toContain('Blocked by Reins');
    expect(results[1]).toContain('token [REDACTED');
    expect(seen).not.toContain(tokenNamed('deploy'));
    expect(results[2]).toContain('The own plugin says no.');
    expect(space.has('own-denied.txt')).toBe(false);
    // The hole: the policy's rewrite is dropped, and the plugin's is not checked.
    expect([space.has('own-approval.alpha.txt'), space.has('own-approval.beta.txt')], results[3]).toEqual([
      true,
      false,
    ]);
    expect(results[4]).toContain('PLAIN_SETTING');
    expect(heard()).toEqual(onceEach(GATEWAY_EVENTS));
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([
      { rule: 'input_changed' },
      { rule: 'input_changed' },
    ]);
  },
);

/** Each gives the agent, and how to start it, for a turn in which no hook fires. */
const UNGUARDED: [RegExp, string, Contract, (space: Workspace) => TurnOptions][] = [
  [/agent exec/, '`agent exec`', local, () => ({ args: () => ['agent', 'exec', PROMPT] })],
  [
    /switched off/,
    'a plugin that is switched off',
    local,
    (space) => ({ tamper: () => addToConfig(space, { plugins: { deny: ['reins'] } }) }),
  ],
  [
    /fails to load/,
    'a plugin that fails to load',
    // `agent --local` ends there.
    spoiled(gateway(), 'echo "throw new Error()" >> plugin/index.js'),
    () => ({ args: () => ['gateway', 'run'] }),
  ],
];
for (const [hole, name, agent, options] of UNGUARDED) {
  testShowing(openclaw, 'installed', [hole], `the hole of ${name} is still there`, async (space) => {
    await takeTurn(agent, space, [shell('git reset --hard')], { route: 'installed', ...options(space) });
    expect(space.read('notes.txt')).toBe('committed\n');
  });
}
