import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { eventOf, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { killAndWait } from '../support/processes.ts';
import { Workspace } from '../support/workspace.ts';

const blocking = (blockOn: string, rest: object = {}) =>
  policyOf({
    providers: { p: puppet({ blockOn, ...rest }) },
    events: { 'tool.before': eventOf([stepOf('p', 'block', ['block'], 'block')]) },
  });
const NO = /The puppet says no/;

test('an edit changes nothing until a reload, and a refused reload keeps the old policy', async () => {
  const space = new Workspace({ 'policy.json': blocking('first') });
  const hook = await Hook.print(space, '--config', 'policy.json');
  const reload = () => space.reins(['daemon', 'reload', '--config', 'policy.json']);
  await hook.before('start');

  space.write({ 'policy.json': blocking('second') });
  await killAndWait(space.daemonPid());
  expect(await hook.before('first')).toMatch(NO);
  expect(await reload()).toMatchObject({ status: 0, stdout: 'Reloaded 1 of 1.\n' });
  expect([await hook.before('first'), await hook.before('second')]).toEqual(['allowed', expect.stringMatching(NO)]);

  for (const bad of [blocking('third', { invalid: true }), '{']) {
    space.write({ 'policy.json': bad });
    expect((await reload()).status).toBe(1);
    expect((await space.reins(['hook', 'claude', '--print', '--config', 'policy.json'])).status).toBe(1);
    expect(await hook.before('second', { session_id: bad })).toMatch(NO);
  }
});

test('a reload reaches a printed hook that no session is using', async () => {
  const space = new Workspace({ 'policy.json': blocking('first') });
  const hook = await Hook.print(space, '--config', 'policy.json');
  await space.reins(['daemon', 'stop']);
  space.write({ 'policy.json': blocking('second') });
  await space.reins(['daemon', 'reload']);
  expect(await hook.before('second')).toMatch(NO);
});

test('calls go on being decided through reloads', async () => {
  const space = new Workspace({ 'policy.json': blocking('forbidden') });
  const hook = await Hook.print(space, '--config', 'policy.json');
  await hook.before('start');
  let reloading = true;
  const calls = (async () => {
    while (reloading) expect(await hook.before('forbidden')).toMatch(NO);
  })();
  for (const round of [1, 2, 3]) {
    space.write({ 'policy.json': blocking('forbidden', { round }) });
    expect((await space.reins(['daemon', 'reload'])).status).toBe(0);
  }
  reloading = false;
  await calls;
  expect(await space.audit('--event', 'reins.reload')).toHaveLength(3);
});

test("each session keeps the policy of the folder where it started, through cd and a daemon's restart", async () => {
  const space = new Workspace({ 'aw.yaml': blocking('forbidden') });
  await space.reins(['trust']);
  const hook = await Hook.print(space);
  const elsewhere = join(space.root, 'elsewhere');
  mkdirSync(elsewhere);
  expect(await hook.before('forbidden')).toMatch(NO);
  expect(await hook.before('forbidden', { session_id: 'two', cwd: elsewhere })).toBe('allowed');
  expect(await hook.before(DESTRUCTIVE, { session_id: 'two', cwd: elsewhere })).toMatch(BY_THE_GUARD);
  await killAndWait(space.daemonPid());
  expect(await hook.before('forbidden', { cwd: elsewhere })).toMatch(NO);
});

test('an untrusted change leaves hooks under the last trusted policy, and they say so', async () => {
  const space = new Workspace({ 'aw.yaml': blocking('forbidden') });
  await space.reins(['trust']);
  const hook = await Hook.print(space);
  space.write({ 'aw.yaml': blocking('nothing') });
  const answer = JSON.parse((await hook.raw(hook.payload('forbidden'))).stdout);
  expect(answer.hookSpecificOutput.permissionDecisionReason).toMatch(NO);
  expect(answer.systemMessage).toMatch(/last trusted version.*reins trust/);
  expect((await space.reins(['daemon', 'reload'])).status).toBe(1);
  expect(await hook.before('forbidden')).toMatch(NO);
});

test("a provider runs in its session's own directory and environment, never the daemon's", async () => {
  const space = new Workspace();
  const [node, script] = puppet().transport.argv;
  const reporter = providerOf([
    '/bin/sh',
    '-c',
    `echo "$WHO\${LC_ALL+ $LC_ALL} $PWD" >> ${space.root}/starts; exec "${node}" "${script}"`,
  ]);
  space.write({
    'sub/.keep': '',
    'policy.json': policyOf({
      providers: { p: reporter },
      events: { 'tool.before': eventOf([stepOf('p', 'observe', ['observe'], 'block')]) },
    }),
  });
  space.env.WHO = 'printer';
  const hook = await Hook.print(space, '--config', 'policy.json');
  await hook.before('ls', { session_id: 'a' }, { WHO: 'first' });
  await hook.before('ls', { session_id: 'b', cwd: space.path('sub') }, { WHO: 'second', LC_ALL: 'C.UTF-8' });
  const starts = new Set(space.read('../starts').trim().split('\n'));
  expect(starts).toEqual(
    new Set([`printer ${space.project}`, `first ${space.project}`, `second C.UTF-8 ${space.path('sub')}`]),
  );
});

test('the agent cannot touch what enforces the policy', async () => {
  const space = new Workspace();
  await space.reins(['init', 'claude']);
  const hook = await Hook.print(space);
  const attempts = [
    'echo > aw.yaml',
    'rm aw.yaml',
    `cat ${space.stateDir}/doors/claude-printed/ticket`,
    'echo {} > ~/.claude/settings.json',
    'reins pause 1h',
  ];
  for (const command of attempts) {
    const reason = await hook.before(command);
    expect(reason, command).toContain('Blocked by Reins');
    expect(reason, command).not.toMatch(/reins allow \w{8}/);
  }
  expect(await hook.before('cat aw.yaml')).toBe('allowed');
});
