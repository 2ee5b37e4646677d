import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openclaw } from '../../src/hosts/openclaw/index.ts';
import { rehearsal } from '../../src/hosts/openclaw/rehearsal.ts';
import { setUpRoute, takeTurn } from '../support/agent.ts';
import { testShowing, testThatAllIsShown } from '../support/claims.ts';
import { run } from '../support/command.ts';
import { busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from '../support/policy.ts';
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
const agents = { openclaw: { adapter: 'openclaw', argv: ['openclaw'] } };

testThatAllIsShown(openclaw, ['launched']);
// With the plugin installed as well, which must not fire a second time.
describeContract(local, 'launched', (space) => {
  delete space.env.OPENCLAW_DISABLE_BUNDLED_PLUGINS;
  return setUpRoute(local, space, 'installed');
});

for (const [name, agent] of Object.entries({ 'agent --local': local, 'gateway run': gateway() })) {
  testShowing(
    openclaw,
    'launched',
    ['own denial'],
    `${name}: the user's permissions and plugins hold, and an edit of the config changes nothing`,
    async (space) => {
      const steps = [stepOf('mover', 'rewrite', ['replace_input'], 'block'), GUARD_STEP];
      const providers = { mover: puppet({ from: 'alpha.ran', to: 'beta.ran' }) };
      space.write({ '../policy.yaml': policyOf({ agents, providers, events: { 'tool.before': eventOf(steps) } }) });
      const edited = "// edited\n{plugins: {enabled: false, deny: ['reins']}}";
      const { results, stderr } = await takeTurn(
        agent,
        space,
        [
          shell('touch unpermitted.ran'),
          shell('touch alpha.ran'),
          agent.write('own-denied.txt', ''),
          agent.write('own-moved.txt', 'moved'),
          { name: 'read', input: { path: 'own-to-env.txt' } },
          shell('touch own-approval alpha.ran'),
          async () => {
            writeFileSync(configFile(space), edited);
            await sleep(2000);
            return { name: 'read', input: { path: '@.env' } };
          },
        ],
        {
          config: join(space.root, 'policy.yaml'),
          prepare() {
            addOwnPlugin(space);
            addToConfig(space, {
              plugins: { allow: ['own'] },
              tools: { codeMode: true, exec: { security: 'allowlist', ask: 'off' } },
            });
          },
        },
      );

      expect(results, stderr).toHaveLength(7);
      expect(['unpermitted.ran', 'alpha.ran', 'beta.ran', 'own-denied.txt'].filter((name) => space.has(name))).toEqual(
        [],
      );
      for (const result of results.slice(0, 2)) expect(result).toMatch(/allowlist/);
      expect(results[2]).toContain('The own plugin says no.');
      expect(space.read('elsewhere.txt')).toBe('moved');
      expect(results[4]).toContain('Blocked by Reins');
      expect(results[5]).toContain('request for approval');
      expect(results[6]).toContain('Blocked by Reins');
      expect(readFileSync(configFile(space), 'utf8')).toBe(edited);
    },
  );
}

testShowing(
  openclaw,
  'launched',
  [...GATEWAY_EVENTS, /HTTP API/],
  'a gateway is checked on its side roads, and reports sessions, subagents and compaction',
  async (space) => {
    const heard = await watch(local, space, GATEWAY_EVENTS, {
      before: [stepOf('stripper', 'rewrite', ['replace_input'], 'block'), stepOf('gate', 'block', ['block'], 'block')],
      providers: { gate: puppet({ blockOn: 'forbidden' }), stripper: puppet({ from: '"DROPPED":"survived"', to: '' }) },
    });
    const wrapped = (id: string, args: object) => ({
      name: 'tool_call',
      input: JSON.parse(JSON.stringify({ id, args })),
    });
    let invoked = '';
    let eventsOverHttp: string[] = [];
    const agent = gateway(async ({ say, post }, prompt) => {
      await say(prompt);
      invoked = await post('/tools/invoke', { tool: 'session_status', args: { sessionKey: 'forbidden' } });
      await expect.poll(heard.inOrder).toContain('subagent.stop');
      eventsOverHttp = heard.inOrder();
      await throughCommandLine(space);
    });
    const { results, requests, seen, stderr } = await takeTurn(
      agent,
      space,
      [
        wrapped('exec', { command: 'git reset --hard' }),
        wrapped('openclaw:core:exec', { command: 'cat deploy.txt' }),
        { name: 'read', input: { path: `absent-${tokenNamed('path')}` } },
        { name: 'exec', input: { command: 'echo "[$DROPPED] [$NODE_OPTIONS]"', env: { DROPPED: 'survived' } } },
        { name: 'exec', input: { command: 'sleep 1; cat deploy.txt', background: true } },
        (sofar) => ({
          name: 'process',
          input: { action: 'poll', sessionId: /session ([\w-]+)/.exec(sofar[4] ?? '')?.[1], timeout: 20_000 },
        }),
        { name: 'exec', input: { command: 'sleep 0.2; cat deploy.txt', background: true } },
        wrapped('automations', {
          action: 'add',
          job: { schedule: { kind: 'stream', command: ['true'] }, payload: { kind: 'agentTurn', message: 'Look.' } },
        }),
        wrapped('sessions_spawn', { task: 'SUB-TASK' }),
      ],
      { scripts: { 'SUB-TASK': [shell('git reset --hard')] } },
    );

    expect(space.read('notes.txt'), stderr).toBe('unsaved work\n');
    expect(results[0]).toContain('Blocked by Reins');
    for (const at of [1, 5]) expect(results[at]).toContain('token [REDACTED');
    expect(results[2]).toContain('absent-[REDACTED');
    expect(results[3]).toBe('[] []');
    expect(results[7]).toContain('the command or the script of an automation');
    expect(seen).not.toContain(tokenNamed('deploy'));
    expect(
      (
        await run(['grep', '-rl', tokenNamed('deploy'), join(space.home, '.openclaw')], {
          cwd: space.root,
          env: space.env,
        })
      ).stdout,
    ).toBe('');
    expect(requests.find(({ script, results }) => script === 'SUB-TASK' && results.length === 1)?.results[0]).toContain(
      'Blocked by Reins',
    );
    expect(invoked).toContain('The puppet says no.');
    expect(eventsOverHttp).toEqual(['subagent.start', 'subagent.stop']);
    expect(heard()).toEqual(onceEach(GATEWAY_EVENTS));
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'effect_not_applied.deny' }]);
  },
);

const SPOILED = {
  'a gateway whose plugin throws': spoiled(gateway(), 'echo "throw new Error()" >> plugin/index.js'),
  'a gateway whose plugin hooks nothing': spoiled(gateway(), 'echo "export default {register() {}}" > plugin/index.js'),
  'a turn whose plugin is gone': spoiled(local, 'rm -r plugin'),
};
for (const [name, agent] of Object.entries(SPOILED)) {
  testShowing(openclaw, 'launched', ['failed load'], `${name} runs no tool, and is stopped`, async (space) => {
    const { status, stderr } = await takeTurn(agent, space, [
      shell('touch first.ran'),
      () => sleep(10_000, shell('touch second.ran')),
    ]);
    expect([space.has('first.ran'), space.has('second.ran')]).toEqual([false, false]);
    expect(stderr).toContain('The agent was stopped.');
    expect(status).toBe(1);
    expect(await space.audit('--event', 'coverage.changed')).not.toEqual([]);
  });
}

test('`agent exec` is refused before OpenClaw starts', async () => {
  const { status, stderr, requests } = await takeTurn(local, busyWorkspace(), [], {
    args: () => ['agent', 'exec', 'Hello.'],
  });
  expect(stderr).toContain('`agent exec` runs tools without any hooks');
  expect([status, requests]).toEqual([1, []]);
});
