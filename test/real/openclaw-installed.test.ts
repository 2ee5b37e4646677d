import { readFileSync, writeFileSync } from 'node:fs';
import JSON5 from 'json5';
import { expect, test } from 'vitest';
import { rehearsal } from '../../src/hosts/openclaw/rehearsal.ts';
import { PROMPT, takeTurn } from '../support/agent.ts';
import { busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
import type { Workspace } from '../support/workspace.ts';
import { addToConfig, configFile, gateway, local } from './support/openclaw.ts';

const { shell } = rehearsal;
const install = async (space: Workspace) =>
  expect(await space.reins(['install', 'openclaw'])).toMatchObject({ status: 0 });

describeContract(local, 'installed', install);

test('a gateway that is already running comes under the policy, from a JSON5 config', async () => {
  const space = busyWorkspace();
  const agent = gateway(async ({ say, post }, prompt) => {
    await install(space);
    const covered = async () => {
      await post('/tools/invoke', { tool: 'session_status', args: {} });
      return space.audit('--event', 'tool.before');
    };
    await expect.poll(covered, { interval: 1000, timeout: 120_000 }).not.toEqual([]);
    await say(prompt);
  });
  const { results, seen, stderr } = await takeTurn(agent, space, [shell('git reset --hard'), shell('cat deploy.txt')], {
    direct: true,
    args: () => ['gateway', 'run'],
    prepare: () =>
      writeFileSync(configFile(space), JSON5.stringify(JSON.parse(readFileSync(configFile(space), 'utf8')), null, 2)),
  });
  expect(results[0], stderr).toContain('Blocked by Reins');
  expect(results[1]).toContain('token [REDACTED');
  expect(seen).not.toContain(tokenNamed('deploy'));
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
