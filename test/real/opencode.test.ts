import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { opencode } from '../../src/hosts/opencode/index.ts';
import { rehearsal } from '../../src/hosts/opencode/rehearsal.ts';
import type { Rehearsal } from '../../src/hosts/rehearsal/rehearsal.ts';
import { PROMPT, takeTurn } from '../support/agent.ts';
import { busyWorkspace, type Contract, describeContract, tokenNamed } from '../support/contract.ts';
import { eventOf, GUARD_STEP, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { jsonLines, type Workspace } from '../support/workspace.ts';
import { afterKill, watch } from './support/command-hooks.ts';
import { opencodeAgent as agent } from './support/opencode.ts';
import { freePort } from './support/port.ts';

const { shell } = rehearsal;
const agents = { opencode: { adapter: 'opencode', argv: ['opencode'] } };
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

describeContract(agent);
describeContract(agent, 'installed', install);

test.each(['launched', 'installed'])(
  "%s: the user's permissions and plugins hold, and the other events are heard once",
  async (route) => {
    const space = busyWorkspace();
    const log = join(space.root, 'events.jsonl');
    const watched = [
      'session.start',
      'input.submit',
      'model.before_request',
      'subagent.start',
      'subagent.stop',
      'permission.request',
      'turn.stop',
    ];
    const providers = {
      watcher: puppet({ log }),
      mover: puppet({ from: 'alpha', to: 'unpermitted' }),
      redact: providerOf(['reins', 'provider', 'redact']),
    };
    const events = {
      ...Object.fromEntries(
        watched.map((name) => [name, eventOf([stepOf('watcher', 'observe', ['observe'], 'report')])]),
      ),
      'tool.before': eventOf([
        stepOf('mover', 'rewrite', ['replace_input'], 'block'),
        GUARD_STEP,
        stepOf('redact', 'protect', ['observe', 'block'], 'block'),
      ]),
      'tool.after': eventOf([stepOf('redact', 'mask', ['observe', 'replace_result'], 'withhold_result')]),
    };
    const permission = { bash: { '*': 'allow', 'touch unpermitted*': 'deny', 'touch asked*': 'ask' } };
    space.write({
      'aw.yaml': policyOf({ agents, providers, events }),
      'opencode.json': JSON.stringify({ permission }),
      ...OWN_PLUGIN,
    });
    await space.reins(['trust']);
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
    const heard = jsonLines<{ name: string }>(readFileSync(log, 'utf8')).map(({ name }) => name);
    expect(heard.filter((name) => name !== 'model.before_request')).toEqual(watched.toSpliced(2, 1));
    expect(readFileSync(log, 'utf8')).not.toContain('dummy-key');
  },
);

test('launched: a compaction and a restart of the daemon are reported', async () => {
  const space = busyWorkspace();
  const heard = await watch(agent, space, ['session.start', 'compact.before', 'compact.after']);
  // Every reply overflows this context, so the turn must not go on after the compaction.
  const models = { scripted: { limit: { context: 5, output: 1 } } };
  space.write({
    'opencode.json': JSON.stringify({ provider: { scripted: { models } } }),
    '.opencode/plugins/once.js': `export const Once = async () => ({
      async 'experimental.compaction.autocontinue'(_, output) { output.enabled = false; },
    });`,
  });
  const { stderr } = await takeTurn(agent, space, [afterKill(space, shell('true'))]);

  expect(heard(), stderr).toEqual({ 'session.start': 1, 'compact.before': 1, 'compact.after': 1 });
  expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'daemon_restarted' }]);
});

test('installed: a server reports compaction, and the hole of /api/session is still there', async () => {
  const space = busyWorkspace();
  const observe = eventOf([stepOf('watcher', 'observe', ['observe'], 'report')]);
  const events = { 'compact.before': observe, 'compact.after': observe, 'tool.before': eventOf([GUARD_STEP]) };
  space.write({ 'aw.yaml': policyOf({ agents, providers: { watcher: puppet() }, events }) });
  await space.reins(['trust']);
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
    await expect.poll(() => space.audit('--event', 'compact.after')).toHaveLength(1);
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
  await takeTurn(server, space, [shell('git reset --hard')], { direct: true, prepare: () => install(space) });
  expect(await space.audit('--event', 'compact.before')).toHaveLength(1);
});

test('a launch runs no tool without its plugin', async () => {
  const spoiled = (file: string): Contract => {
    const script = `rm "$HOME"/.local/state/reins/doors/*/${file} && exec "$@"`;
    return { ...agent, argv: () => ['/bin/sh', '-c', script, 'spoil', ...agent.argv()] };
  };
  const space = busyWorkspace();
  const failed = await takeTurn(spoiled('plugin.js'), space, [shell('touch first.ran')]);
  expect(failed.stderr).toContain('hooks did not load');
  expect([failed.status, failed.requests]).toEqual([1, []]);

  const { requests } = await takeTurn(spoiled('loader.js'), space, [shell('touch first.ran')]);
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.filter(({ body }) => body.includes('"tools"'))).toEqual([]);
  expect(space.has('first.ran')).toBe(false);
});

test('installed: the hole of --pure is still there', async () => {
  const space = busyWorkspace();
  await takeTurn(agent, space, [shell('git reset --hard')], {
    direct: true,
    prepare: () => install(space),
    args: (usual) => [...usual, '--pure'],
  });
  expect(space.read('notes.txt')).toBe('committed\n');
});

test('with Reins gone, the installed file stops each call and says how to remove it', async () => {
  const space = busyWorkspace();
  const prepare = async () => {
    await install(space);
    rmSync(join(space.stateDir, 'doors'), { recursive: true });
  };
  const { results } = await takeTurn(agent, space, [shell('touch first.ran')], { direct: true, prepare });
  expect(results[0]).toContain('deleting the plugin named "reins"');
  expect(space.has('first.ran')).toBe(false);
});
