import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import Database from 'libsql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { auditFile } from '../../src/audit/database.ts';
import { DaemonClient } from '../../src/daemon/client.ts';
import { stopDaemon } from '../../src/daemon/lifecycle.ts';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { eventOf, policyOf, puppet, stepOf } from '../support/policy.ts';
import { isAlive, killAndWait } from '../support/processes.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const json = async (space: Workspace, ...args: string[]) => JSON.parse((await space.reins([...args, '--json'])).stdout);

test('start, status and stop', async () => {
  const space = new Workspace();
  expect(await space.reins(['daemon', 'status'])).toMatchObject({ status: 1, stdout: 'The daemon is not running.\n' });
  const { pid } = await json(space, 'daemon', 'start');
  expect(await json(space, 'daemon', 'start')).toMatchObject({ pid });
  expect(await json(space, 'daemon', 'status')).toMatchObject({ running: true, pid, bindings: [] });
  expect(await json(space, 'daemon', 'stop')).toEqual({ stopped: true, pid });
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(await json(space, 'daemon', 'stop')).toEqual({ stopped: false, pid: null });
});

test('many first starts at once give one daemon', async () => {
  const space = new Workspace();
  const started = await Promise.all(Array.from({ length: 8 }, () => json(space, 'daemon', 'start')));
  expect(new Set(started.map(({ pid }) => pid))).toEqual(new Set([space.daemonPid()]));
});

test('an idle daemon exits, unless it is external', async () => {
  const [idle, external] = [
    new Workspace(),
    new Workspace({ 'policy.json': policyOf({ daemon: { startup: 'external' } }) }),
  ];
  const kept = await json(external, 'daemon', 'start', '--idle', '1ms', '--config', 'policy.json');
  const { pid } = await json(idle, 'daemon', 'start', '--idle', '1s');
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(isAlive(kept.pid)).toBe(true);
});

test('a daemon ends with its state folder', async () => {
  const space = new Workspace();
  const { pid } = await json(space, 'daemon', 'start');
  rmSync(space.stateDir, { recursive: true });
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test('a hung daemon denies in time, and stop ends it', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const pid = space.daemonPid();
  process.kill(pid, 'SIGSTOP');
  expect(await hook.before('ls')).toContain('Run `reins daemon stop`');
  expect(await json(space, 'daemon', 'stop')).toEqual({ stopped: true, pid });
  expect(await hook.before('ls')).toBe('allowed');
});

test('an upgraded Reins replaces the old daemon, and an old one does not replace the new', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const old = space.daemonPid();
  const upgrade = join(space.root, 'upgrade');
  for (const part of ['dist', 'package.json']) cpSync(packageFile(part), join(upgrade, part), { recursive: true });
  symlinkSync(packageFile('node_modules'), join(upgrade, 'node_modules'));
  await run([process.execPath, join(upgrade, 'dist/lib/reins.js'), 'hook', 'claude', '--print'], {
    cwd: space.project,
    env: space.env,
  });
  const current = space.daemonPid();
  expect(current).not.toBe(old);
  expect(await json(space, 'daemon', 'start')).toMatchObject({ pid: current });

  // An upgrade in place, which no command announces.
  const entry = join(upgrade, 'dist/lib/reins.js');
  writeFiles('/', { [entry]: readFileSync(entry) });
  await expect.poll(() => isAlive(current)).toBe(false);
  expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
});

describe('explicit paths', () => {
  test('are used, also by a hook that was printed elsewhere', async () => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    const [state_dir, endpoint] = [join(space.root, 'state'), join(space.root, 'run/reins.sock')];
    onTestFinished(async () => void (await stopDaemon(state_dir)));
    space.write({ 'aw.yaml': policyOf({ daemon: { state_dir, endpoint } }) });
    await space.reins(['trust']);
    expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
    expect(DaemonClient.of(state_dir)?.card.endpoint).toBe(endpoint);
    expect(await space.audit()).toHaveLength(1);
  });

  test.each([
    [() => ({ state_dir: 'relative' }), 'path_not_absolute'],
    [(open: string) => ({ state_dir: open }), 'folder_not_private'],
    [(open: string) => ({ endpoint: `${open}/reins.sock` }), 'folder_not_private'],
    [(open: string) => ({ endpoint: `${open}/${'long'.repeat(30)}/reins.sock` }), 'socket_path_too_long'],
  ])('are refused at admission (%#)', async (daemon, code) => {
    const space = new Workspace();
    const open = join(space.root, 'open');
    mkdirSync(open);
    chmodSync(open, 0o755);
    space.write({ 'policy.json': policyOf({ daemon: daemon(open) }) });
    expect(await json(space, 'admit', 'policy.json')).toMatchObject({
      ok: false,
      diagnostics: [{ code, line: expect.any(Number) }],
    });
  });

  test('a file at the endpoint is not removed', async () => {
    const space = new Workspace();
    writeFiles(space.root, { precious: 'kept' });
    space.write({ 'policy.json': policyOf({ daemon: { endpoint: join(space.root, 'precious') } }) });
    expect(await json(space, 'daemon', 'start', '--config', 'policy.json')).toMatchObject({
      diagnostics: [{ code: 'endpoint_in_use' }],
    });
    expect(space.read('../precious')).toBe('kept');
  });
});

describe('faults', () => {
  test('killed at any moment, no blocked call passes and every answer is in the audit', async () => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    const answered: string[] = [];
    let killing = true;
    const caller = async (name: string) => {
      for (let n = 0; killing; n++) {
        const tool_use_id = `${name}-${n}`;
        expect(await hook.before(DESTRUCTIVE, { tool_use_id })).toMatch(
          /^(Blocked by Reins|Reins could not check this call)/,
        );
        answered.push(tool_use_id);
      }
    };
    const callers = Promise.all(['a', 'b', 'c'].map(caller));
    for (const delay of fc.sample(fc.nat(40), { seed: 11, numRuns: 6 })) {
      await expect
        .poll(() =>
          DaemonClient.find(space.stateDir)
            .then((daemon) => daemon?.call('blocks', {}))
            .then((all) => all?.length),
        )
        .toBeGreaterThan(0);
      await sleep(delay);
      await killAndWait(space.daemonPid());
    }
    killing = false;
    await callers;
    expect((await space.audit()).map(({ call }) => call)).toEqual(expect.arrayContaining(answered));
    expect(await json(space, 'audit', 'verify')).toMatchObject({ ok: true });
  });

  test.each(['the next call', 'a stop'])('a call that cannot be audited is denied, and %s records it', async (then) => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    const store = new Database(auditFile(space.stateDir));
    store.exec("CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'full'); END");
    for (const command of ['ls', 'pwd']) expect(await hook.before(command)).toContain('The audit store cannot be used');
    store.exec('DROP TRIGGER full');
    if (then === 'a stop') await space.reins(['daemon', 'stop']);
    else await hook.before('ls');
    const denied = { verdict: 'blocked', failure: 'audit_unusable' };
    const later = then === 'a stop' ? [] : [{ verdict: 'allowed' }];
    await expect.poll(() => space.audit()).toMatchObject([denied, denied, ...later]);
    expect(await json(space, 'audit', 'verify')).toMatchObject({ ok: true });
  });

  test('a provider that hangs takes its on_error, and delays no other call', async () => {
    const events = { 'tool.before': eventOf([stepOf('p', 'block', ['block'], 'block')], { budget_ms: 4000 }) };
    const space = new Workspace({ 'policy.json': policyOf({ providers: { p: puppet({ hangOn: 'slow' }) }, events }) });
    const hook = await Hook.print(space, '--config', 'policy.json');
    await hook.before('first');
    const answers = [hook.before('slow'), hook.before('quick')];
    expect(await Promise.race(answers)).toBe('allowed');
    expect(await answers[0]).toContain('could not check this call');
    expect(await space.audit('--failed')).toMatchObject([
      { verdict: 'blocked', rule: null, failure: 'deadline_exceeded' },
    ]);
  });
});
