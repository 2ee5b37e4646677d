import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { auditFile } from '../../src/audit/database.ts';
import { GRANT_LIFETIME_MS, Grants } from '../../src/daemon/grants.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { killAndWait } from '../support/processes.ts';
import { sceneOf, shellCall } from '../support/scene.ts';
import { Workspace } from '../support/workspace.ts';

const idIn = (reason: string) => /`reins allow (\w+)`/.exec(reason)?.[1] ?? expect.fail(reason);

describe('allow', () => {
  test('shows the call, and lets exactly it through, once', async () => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    const command = `${DESTRUCTIVE} # \u001b[2K`;
    const id = idIn(await hook.before(command));
    expect((await space.reinsAtTerminal(['allow'])).stdout).toMatch(new RegExp(`${id}.*${DESTRUCTIVE}`));
    expect(await space.reins(['allow', id, '--yes'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Only a person'),
    });
    expect((await space.reinsAtTerminal(['allow', id], 'n\n')).status).toBe(1);
    expect(await hook.before(command)).toMatch(BY_THE_GUARD);

    const { stdout, status } = await space.reinsAtTerminal(['allow', id], 'y\n');
    expect([status, stdout.includes(DESTRUCTIVE), stdout.includes('\u001b[2K')]).toEqual([0, true, false]);
    expect(await hook.before(`${DESTRUCTIVE} HEAD~9`)).toMatch(BY_THE_GUARD);
    expect(await hook.before(command, { session_id: 'other' })).toMatch(BY_THE_GUARD);
    expect(await hook.before(command, { cwd: space.path('sub') })).toMatch(BY_THE_GUARD);
    expect(await hook.before('', { tool_input: { command, description: 'worded anew' } })).toBe('allowed');
    expect(await hook.before(command)).toMatch(BY_THE_GUARD);
    expect((await space.reinsAtTerminal(['allow', id, '--yes'])).status).toBe(1);
    expect(await space.audit('--event', 'reins.allow')).toMatchObject([
      { session: 'one', rule: expect.stringMatching(/^git\./) },
    ]);
  });

  test('--session grants that rule and target, and nothing beside it', async () => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    await space.reinsAtTerminal(['allow', idIn(await hook.before('cat .env')), '--session', '--yes']);
    for (const command of ['cat .env', 'head -1 ./.env']) expect(await hook.before(command)).toBe('allowed');
    for (const command of ['cat .env.production', 'cat .env ~/.netrc', `cat .env; ${DESTRUCTIVE}`])
      expect(await hook.before(command)).toContain('Blocked');
    expect(await hook.before('cat .env', { session_id: 'other' })).toContain('Blocked');
  });

  test.each([
    [GRANT_LIFETIME_MS - 1, true],
    [GRANT_LIFETIME_MS, false],
  ])('a grant used after %i ms holds: %s', (elapsed, holds) => {
    let now = 0;
    const grants = new Grants(() => now);
    const [scene, call, block] = [sceneOf(), shellCall(DESTRUCTIVE), { type: 'block' } as const];
    grants.allow(grants.remember(scene, call, [block]) ?? '', 'once', () => {});
    now = elapsed;
    expect(grants.judge(scene, call)(block)).toBe(holds);
  });
});

describe('pause', () => {
  test('is for a person, is audited, and ends on request or by itself', async () => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    expect((await space.reins(['pause', '15m'])).status).toBe(1);
    for (const wrong of ['15', 'soon', '2d']) expect((await space.reinsAtTerminal(['pause', wrong])).status).toBe(2);
    await space.reinsAtTerminal(['pause', '15m']);
    expect(await hook.before(DESTRUCTIVE)).toBe('allowed');
    expect((await space.reins(['doctor'])).stdout).toMatch(/PROBLEM +pause/);
    await space.reinsAtTerminal(['pause', '0']);
    expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
    expect((await space.audit()).map(({ event, verdict }) => `${event} ${verdict}`)).toEqual([
      'reins.pause paused',
      'tool.before paused',
      'reins.pause allowed',
      'tool.before blocked',
    ]);
    await space.reinsAtTerminal(['pause', '1s']);
    await expect.poll(() => hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
  });

  test('is a way out when the store is damaged and the policy unreadable', async () => {
    const space = new Workspace();
    const hook = await Hook.print(space);
    await killAndWait(space.daemonPid());
    for (const suffix of ['', '-wal']) writeFileSync(auditFile(space.stateDir) + suffix, 'damaged '.repeat(1000));
    space.write({ 'aw.yaml': '{' });
    expect(await hook.before('ls')).toMatch(/audit store cannot be used.*move it aside/);
    expect(await space.reinsAtTerminal(['pause', '15m'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('could not record'),
    });
    expect(await hook.before('ls')).toBe('allowed');
    expect((await hook.raw('not even JSON')).status).toBe(0);
    writeFileSync(join(space.stateDir, 'doors/claude-printed/door.json'), 'damaged');
    expect(await hook.before('ls')).toBe('allowed');
    await space.reinsAtTerminal(['pause', '0']);
    expect(await hook.before('ls')).toMatch(/it did not run.*damaged/);
  });

  test('lets a prompt in when the installed module does not load', async () => {
    const space = new Workspace();
    await space.reins(['install', 'claude']);
    const { hooks } = JSON.parse(readFileSync(join(space.home, '.claude/settings.json'), 'utf8'));
    const hook = new Hook(space, hooks.UserPromptSubmit[0].hooks[0].command);
    const prompt = async () => (await hook.raw(hook.payload('', { hook_event_name: 'UserPromptSubmit' }))).stdout;
    await space.reinsAtTerminal(['pause', '15m']);
    expect(await prompt()).toBe('{}\n');
    await space.reinsAtTerminal(['pause', '0']);
    expect(await prompt()).toContain('hooks did not load');
  });
});
