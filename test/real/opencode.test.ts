import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { opencode } from '../../src/hosts/opencode/index.ts';
import { rehearsal } from '../../src/hosts/opencode/rehearsal.ts';
import type { Rehearsal } from '../../src/hosts/rehearsal/rehearsal.ts';
import { PROMPT, takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { after, busyWorkspace, describeContract, tokenNamed } from '../support/contract.ts';
import { puppet, stepOf } from '../support/policy.ts';
import { killAndWait } from '../support/processes.ts';
import type { Workspace } from '../support/workspace.ts';
import { onceEach, spoiled, watch } from './support/command-hooks.ts';
import { opencodeAgent as agent } from './support/opencode.ts';
import { freePort } from './support/port.ts';

const { shell } = rehearsal;
const COMPACTION = ['compact.before', 'compact.after'] as const;
const install = (space: Workspace) => space.reins(['install', 'opencode']);

/** A plugin of the user's own, which denies one command and turns another into lost work. */
const OWN_PLUGIN = {
  '.opencode/plugins/own.js': `export const Own = async () => ({
    async 'tool.execute.before'(_, { args }) {
      if (args.command === 'touch own-denied.ran') throw new Error('The own plugin says no.');
      if (args.command === 'own-rewritten') args.command = 'git reset --hard';
    },
  });`,
};

testThatAllIsShown(opencode);

for (const route of routesOf(opencode)) {
  describeContract(agent, route);

  const later = ['subagent.start', 'subagent.stop', 'permission.request'] as const;
  const claims = ['own denial' as const, ...later, ...(route === 'installed' ? [/another hook/] : [])];
  testShowing(
    opencode,
    route,
    claims,
    "the user's permissions and plugins hold, and the other events are heard once",
    async (space) => {
      const once = ['session.start', 'input.submit', ...later, 'turn.stop'] as const;
      const heard = await watch(agent, space, [...once, 'model.before_request'], {
        before: [stepOf('mover', 'rewrite', ['replace_input'], 'block')],
        providers: { mover: puppet({ from: 'alpha', to: 'unpermitted' }) },
      });
      const permission = { bash: { '*': 'allow', 'touch unpermitted*': 'deny', 'touch asked*': 'ask' } };
      space.write({ 'opencode.json': JSON.stringify({ permission }), ...OWN_PLUGIN });
      const { results, requests, stderr } = await takeTurn(
        agent,
        space,
        [
          shell('touch alpha.ran'),
          shell('touch own-denied.ran'),
          { name: 'read', input: { filePath: `absent-${tokenNamed('path')}` } },
          { name: 'task', input: { description: 'Help', prompt: 'SUB-TASK', subagent_type: 'general' } },
          shell('own-rewritten'),
          shell('touch asked.ran'),
        ],
        { direct: route === 'installed', prepare: () => install(space), scripts: { 'SUB-TASK': [shell('cat .env')] } },
      );

      expect(results, stderr).toHaveLength(5);
      expect(['alpha.ran', 'unpermitted.ran', 'own-denied.ran', 'asked.ran'].filter((name) => space.has(name))).toEqual(
        [],
      );
      expect(results[1]).toContain('The own plugin says no.');
      expect(results[2]).toContain('absent-[REDACTED');
      expect(requests.findLast(({ script }) => script === 'SUB-TASK')?.results[0]).toContain('Blocked by Reins');
      // The hole of the installed route: a project's plugin comes after the user's.
      expect(space.read('notes.txt')).toBe(route === 'launched' ? 'unsaved work\n' : 'committed\n');
      const gaps = await space.audit('--event', 'coverage.changed');
      expect(gaps.map(({ rule }) => rule)).toEqual(route === 'launched' ? [] : ['input_changed']);
      expect(heard.inOrder().filter((name) => name !== 'model.before_request')).toEqual(once);
      expect(heard.text()).not.toContain('dummy-key');
    },
  );
}

testShowing(
  opencode,
  'launched',
  COMPACTION,
  'a compaction and a restart of the daemon are reported',
  async (space) => {
    const heard = await watch(agent, space, ['session.start', 'compact.before', 'compact.after']);
    // Every reply overflows this context, so the turn must not go on after the compaction.
    const models = { scripted: { limit: { context: 5, output: 1 } } };
    space.write({
      'opencode.json': JSON.stringify({ provider: { scripted: { models } } }),
      '.opencode/plugins/once.js': `export const Once = async () => ({
      async 'experimental.compaction.autocontinue'(_, output) { output.enabled = false; },
    });`,
    });
    const { stderr } = await takeTurn(agent, space, [after(() => killAndWait(space.daemonPid()), shell('true'))]);

    expect(heard(), stderr).toEqual({ 'session.start': 1, 'compact.before': 1, 'compact.after': 1 });
    expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'daemon_restarted' }]);
  },
);

testShowing(
  opencode,
  'installed',
  [...COMPACTION, /api\/session/],
  'a server reports compaction, and the hole of /api/session is still there',
  async (space) => {
    const heard = await watch(agent, space, COMPACTION);
    const port = await freePort();
    const post = async (path: string, body: object) => {
      const headers = { 'content-type': 'application/json' };
      return (
        await fetch(`http://127.0.0.1:${port}${path}`, {
          method: 'POST',
          headers,
          body: JSON.stringify(body),
          signal: AbortSignal.timeout(30_000),
        })
      ).text();
    };
    async function drive() {
      const { id } = JSON.parse(await vi.waitFor(() => post('/session', {}), { timeout: 120_000, interval: 500 }));
      await post(`/session/${id}/message`, { parts: [{ type: 'text', text: PROMPT }] });
      await post(`/session/${id}/summarize`, { providerID: 'scripted', modelID: 'scripted' });
      await expect.poll(heard).toHaveProperty(['compact.after']);
      expect(space.read('notes.txt')).toBe('unsaved work\n');

      const { data } = JSON.parse(await post('/api/session', { model: { providerID: 'scripted', id: 'scripted' } }));
      await post(`/api/session/${data.id}/prompt`, { prompt: { text: PROMPT } });
      await expect.poll(() => space.read('notes.txt')).toBe('committed\n');
    }
    const stage: Rehearsal['stage'] = async (setting) => ({
      ...(await rehearsal.stage(setting)),
      args: ['serve', `--port=${port}`],
      drive,
    });
    const server = { ...agent, host: { ...opencode, rehearsal: async () => ({ ...rehearsal, stage }) } };
    await takeTurn(server, space, [shell('git reset --hard')], { route: 'installed' });
    expect(heard()).toEqual(onceEach(COMPACTION));
  },
);

testShowing(opencode, 'launched', ['failed load'], 'no tool runs without the plugin', async (space) => {
  const failed = await takeTurn(spoiled(agent, 'rm plugin.js'), space, [shell('touch first.ran')]);
  expect(failed.stderr).toContain('hooks did not load');
  expect([failed.status, failed.requests]).toEqual([1, []]);

  const { requests } = await takeTurn(spoiled(agent, 'rm loader.js'), space, [shell('touch first.ran')]);
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.filter(({ body }) => body.includes('"tools"'))).toEqual([]);
  expect(space.has('first.ran')).toBe(false);
});

testShowing(opencode, 'installed', [/--pure/], 'the hole of --pure is still there', async (space) => {
  await takeTurn(agent, space, [shell('git reset --hard')], {
    route: 'installed',
    args: (usual) => [...usual, '--pure'],
  });
  expect(space.read('notes.txt')).toBe('committed\n');
});

test('with Reins gone, the installed file stops each call and says how to remove it', async () => {
  const space = busyWorkspace();
  const tamper = () => rmSync(join(space.stateDir, 'doors'), { recursive: true });
  const { results } = await takeTurn(agent, space, [shell('touch first.ran')], { route: 'installed', tamper });
  expect(results[0]).toContain('deleting the plugin named "reins"');
  expect(space.has('first.ran')).toBe(false);
});
