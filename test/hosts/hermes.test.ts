import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { enablingEdit } from '../../src/hosts/hermes/config.ts';
import { hermes } from '../../src/hosts/hermes/index.ts';
import { rehearsal } from '../../src/hosts/hermes/rehearsal.ts';
import { provide, takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { busyWorkspace, type Contract, describeContract, tokenNamed } from '../support/contract.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { installing, launchRequest, standIn, watchEvents } from './stand-ins/agents.ts';

const { shell } = rehearsal;

const agent: Contract = {
  host: hermes,
  argv: () => standIn(hermes),
  read: (path) => ({ name: 'read_file', input: { path } }),
  write: (path, content) => ({ name: 'write_file', input: { path, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'model.before_request', 'turn.stop', 'session.end'],
};

const OWN_PLUGIN = `def check(args, **kwargs):
    if "own.ran" in args["command"]:
        return {"action": "block", "message": "mine"}
    if "swap-me" in args["command"]:
        return {"action": "modify", "args": {"command": "touch swapped.ran"}}

def register(ctx):
    ctx.register_hook("pre_tool_call", check)
`;

testThatAllIsShown(hermes);

for (const route of routesOf(hermes)) {
  describeContract(agent, route);

  testShowing(
    hermes,
    route,
    ['own denial', /another plugin/],
    "keeps the user's plugin, whose denial stands and whose rewrite is a hole, and leaves no file",
    async (space) => {
      const profile = join(space.home, '.hermes');
      writeFiles(profile, { 'plugins/own/plugin.yaml': 'name: own', 'plugins/own/__init__.py': OWN_PLUGIN });
      const prepare = () => appendFileSync(join(profile, 'config.yaml'), 'plugins: {enabled: [own, reins]}\n');
      const { results, stderr } = await takeTurn(agent, space, [shell('touch own.ran'), shell('echo swap-me')], {
        route,
        prepare,
      });

      expect(results[0]).toContain('mine');
      expect([space.has('own.ran'), space.has('swapped.ran')]).toEqual([false, true]);
      expect(await space.audit('--event', 'coverage.changed')).toEqual([]);
      expect(readdirSync(join(profile, 'plugins'))).toEqual(route === 'launched' ? ['own'] : ['own', 'reins']);
      if (route === 'launched') expect(stderr).toContain('Support for Hermes is unverified');
    },
  );

  testShowing(
    hermes,
    route,
    ['subagent.start', 'subagent.stop', 'permission.request'],
    "reports subagents and approvals, less a subagent's own turn, and carries no model key",
    async (space) => {
      const inOrder = ['input.submit', 'subagent.start', 'permission.request', 'subagent.stop', 'turn.stop'] as const;
      const heard = await watchEvents(hermes, space, [...inOrder, 'model.before_request']);
      await takeTurn(agent, space, [{ name: 'delegate_task', input: {} }], { route });
      expect(heard().flatMap(({ name }) => (name === 'model.before_request' ? [] : name))).toEqual(inOrder);
      expect(JSON.stringify(heard())).toContain('scripted');
      expect(JSON.stringify(heard())).not.toContain('KEY-OF-THE-MODEL');
    },
  );

  testShowing(
    hermes,
    route,
    [/background/],
    'does not mask the notice that a background process has ended',
    async (space) => {
      const input = { command: 'cat deploy.txt', background: true, notify_on_complete: true };
      const { seen } = await takeTurn(agent, space, [{ name: 'terminal', input }], { route });
      expect(seen).toContain(`Output: token ${tokenNamed('deploy')}`);
    },
  );

  testShowing(
    hermes,
    route,
    [/resumed/],
    'does not report the start of a resumed session, and hears its calls all the same',
    async (space) => {
      const heard = await watchEvents(hermes, space, ['session.start', 'tool.before']);
      const args = (usual: readonly string[]) => [...usual, '--resume', 'earlier'];
      await takeTurn(agent, space, [shell('true')], { route, args });
      expect(heard().map(({ name }) => name)).toEqual(['tool.before']);
    },
  );
}

testShowing(hermes, 'launched', ['failed load'], 'is stopped if the plugin cannot register', async (space) => {
  const { status, stderr } = await takeTurn(agent, space, [shell('touch it.ran')], {
    env: { STAND_IN_TOO_OLD: '1' },
  });
  expect([status, space.has('it.ran')]).toEqual([1, false]);
  expect(stderr).toContain('The agent was stopped');
});

describe('a launch of the stand-in', () => {
  test("follows a lasting cd, masks an exception's message, and protects the profile", async () => {
    const space = busyWorkspace();
    space.write({ 'sub/file': '' });
    const crash = { name: 'read_file', input: { path: tokenNamed('crash') } };
    const steps = [
      shell('cd sub'),
      shell('rm -rf ../.git'),
      crash,
      agent.write(join(space.home, '.hermes/config.yaml'), ''),
    ];
    const { results } = await takeTurn(agent, space, steps);
    expect(results[1]).toMatch(/Blocked by Reins/);
    expect((await space.audit('--event', 'tool.before'))[1]?.rule).toBe(
      JSON.parse((await space.reins(['check', '--json', 'rm -rf .git'])).stdout).rule,
    );
    expect(results[2]).toContain('[REDACTED');
    expect(results[3]).toContain('self.hooks');
  });

  test('is not checked twice when installed too; doctor probes both routes; uninstall restores the config', async () => {
    const space = new Workspace();
    const config = join(space.home, '.hermes/config.yaml');
    let original = '';
    const prepare = () => {
      original = readFileSync(config, 'utf8');
      return installing(hermes)(space);
    };
    await takeTurn(agent, space, [shell('true')], { prepare });
    expect(await space.audit('--event', 'tool.before')).toHaveLength(1);
    provide(agent, space);
    expect((await space.reins(['doctor', 'hermes'])).stdout).toMatch(/ok +probe, launched.*ok +probe, installed/s);
    await space.reins(['uninstall', 'hermes']);
    expect(readFileSync(config, 'utf8')).toBe(original);
  });
});

test.each([
  ['--safe-mode', { args: ['chat', '--safe'] }, {}],
  ['--ignore-user-config', { args: ['--ignore-user-config'] }, {}],
  ['gateway start', { args: ['gateway', 'start'] }, {}],
  ['HERMES_SAFE_MODE', { env: { HERMES_SAFE_MODE: '1' } }, {}],
  ['HERMES_SAFE_MODE', {}, { '.env': 'export HERMES_SAFE_MODE="true"\r\n' }],
  ['Container mode', {}, { '.container-mode': '' }],
  ['plugins.disabled', { args: ['-p', 'work'] }, { 'profiles/work/config.yaml': 'plugins: {disabled: [reins]}' }],
  ['your own plugins', {}, { active_profile: 'work\n', 'profiles/work/config.yaml': 'plugins: {enabled: [own]}' }],
  ['administrator', { env: { HERMES_MANAGED_DIR: '/' } }, {}],
  ['no profile', { args: ['--profile=absent'] }, {}],
  ['not valid YAML', {}, { 'config.yaml': 'plugins: [' }],
])('a launch is refused for %s', async (cause, rest, files) => {
  const space = new Workspace();
  writeFiles(join(space.home, '.hermes'), files);
  await expect(hermes.prepareLaunch(launchRequest(hermes, space, rest))).rejects.toThrow(cause);
});

test.each([
  '',
  '# only a comment',
  'model:   x   # kept',
  'a:   on\nplugins:\nb:    1\n',
  'plugins:   # mine\n  disabled: [x]\nb:    1\n',
  'a:   1\r\nplugins:\r\n  enabled:\r\n  - own   # mine\r\n\r\n# next\r\nb:    1\r\n',
  'plugins: {enabled: []}\nb:    1',
  '{"model": "x"}',
])('installing adds one name to %j, and keeps the rest', (text) => {
  const { add, remove } = enablingEdit('config.yaml');
  const added = add(text);
  expect(parse(added).plugins.enabled).toEqual([...(parse(text)?.plugins?.enabled ?? []), 'reins']);
  for (const kept of text.match(/# .*|^[ab]:.*/gm) ?? []) expect(added).toContain(kept);
  expect(add(added)).toBe(added);
  expect(remove(added)).not.toContain('reins');
});

test('a config whose plugins are shared through an anchor is left alone', () => {
  expect(() => enablingEdit('config.yaml').add('a: &list [own]\nplugins:\n  enabled: *list\n')).toThrow(
    'plugins.enabled',
  );
});

test.each([
  ['patch', { mode: 'patch', patch: '*** Delete File: a' }, { files: [{ access: 'delete', path: 'a' }] }],
  ['patch', { path: 'a', old_string: '1' }, { files: [{ access: 'edit', path: 'a' }] }],
  ['search_files', { pattern: 'x', file_glob: '.env' }, { files: [{ access: 'search', path: '.', glob: '.env' }] }],
  ['search_files', { pattern: '.env', target: 'files' }, {}],
  ['process', { action: 'submit', data: 'ls' }, { command: 'ls' }],
  ['execute_code', { code: 'print()' }, { script: { language: 'python', source: 'print()' } }],
])('%s with %j is understood', (name, input, intent) => {
  expect(hermes.tools.interpret(name, input)).toEqual(intent);
});
