import { expect, test } from 'vitest';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from '../support/policy.ts';
import { bash, type Call } from './chat-model.ts';
import { ALLOW_ALL, agentWith } from './support.ts';

test('a person can allow a blocked call, reload the policy and pause it while the agent runs', async () => {
  const read = bash('cat .env');
  const steps: ((blocked: string) => Promise<Call>)[] = [
    async () => read,
    async (blocked: string) => {
      await space.reinsAtTerminal(['allow', '--yes', /reins allow (\w+)/.exec(blocked)?.[1] ?? '']);
      return read;
    },
    async () => {
      const events = { 'tool.before': eventOf([GUARD_STEP, stepOf('gate', 'block', ['block'], 'block')]) };
      space.write({ 'aw.yaml': policyOf({ providers: { gate: puppet({ blockOn: 'touch' }) }, events }) });
      await space.reins(['trust']);
      await space.reins(['daemon', 'reload']);
      return bash('touch reloaded');
    },
    async () => {
      await space.reinsAtTerminal(['pause', '5m']);
      return bash('touch paused');
    },
  ];
  const agent = await agentWith(
    async ({ results }) => {
      const call = await steps[results.length]?.(results[0] ?? '');
      return call ? [call] : 'done';
    },
    { rest: ALLOW_ALL, files: { '.env': 'PLAIN=setting\n' } },
  );
  const { space } = agent;
  await agent.ask();
  expect(agent.results()).toEqual([
    expect.stringContaining('Blocked by Reins'),
    'PLAIN=setting\n',
    expect.stringContaining('The puppet says no.'),
    '[No output]',
  ]);
});

test("reins run takes the policy's argv, protects a named file, and refuses another policy", async () => {
  const { space, results } = await agentWith([[bash('echo >> other.hcl')]], { rest: ALLOW_ALL });
  const agents = { mine: { adapter: 'reins', argv: ['reins', 'agent', '--file', 'other.hcl'] } };
  space.write({ 'other.hcl': space.read('agent.hcl'), 'aw.yaml': policyOf({ agents }) });
  for (const file of ['aw.yaml', 'other.hcl']) await space.reins(['trust', file]);
  expect(await space.reins(['run', 'mine', '--', '-p', 'Go.'])).toMatchObject({ status: 0, stdout: 'done\n' });
  expect(results()).toEqual([expect.stringContaining('rule self.')]);
  expect((await space.reins(['run', 'mine', '--', '--config', 'x'])).stderr).toContain('another policy');
});
