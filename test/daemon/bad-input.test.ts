import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { readDoor } from '../../src/daemon/door.ts';
import { traceOf } from '../../src/daemon/own-fault.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { eventOf, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

test('a command or path that is not text is denied, and a tool that Reins does not know may take anything', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const odd = [
    { tool_input: DESTRUCTIVE },
    { tool_input: null },
    { tool_input: { command: DESTRUCTIVE.split(' ') } },
    { tool_name: 'Read', tool_input: { file_path: ['.env'] } },
  ];
  for (const fields of odd) expect(await hook.before('', fields)).toMatch(/did not run.*as one string/);
  expect((await space.audit()).map(({ failure }) => failure)).toEqual(odd.map(() => 'input_malformed'));
  expect(await hook.before('', { tool_name: 'mcp__own__tool', tool_input: 'text' })).toBe('allowed');
});

test('a BOM or deep nesting does not change the verdict', async () => {
  const hook = await Hook.print(new Workspace());
  const read = hook.payload('', { tool_name: 'Read', tool_input: { file_path: '.env', deep: 'HERE' } });
  for (const payload of [`\uFEFF${read}`, read.replace('"HERE"', '['.repeat(250) + ']'.repeat(250))]) {
    expect((await hook.raw(payload)).stdout).toContain('Blocked by Reins, rule');
  }
});

test('a damaged daemon.json counts as none', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  await space.reins(['daemon', 'stop']);
  for (const text of ['null', '{"pid":-1}', '{}']) {
    writeFiles(space.stateDir, { 'daemon.json': text });
    expect(await space.reins(['daemon', 'stop'])).toMatchObject({ status: 0, stderr: '' });
  }
  expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
});

test('a door with fields missing is refused as damaged', () => {
  const { root } = new Workspace();
  writeFiles(root, { 'door.json': '{"version":1,"place":{}}' });
  expect(() => readDoor(root)).toThrow('damaged');
});

test('the trace of a fault holds nothing of its message', () => {
  const trace = traceOf(new RangeError('CANARY\n    at CANARY'));
  expect(trace).toMatch(/^RangeError\n +at .*bad-input/);
  expect(trace).not.toContain('CANARY');
});

test('a session that is released while its policy is being admitted is not bound', async () => {
  const wait = 'touch asked; while [ -e hold ]; do sleep 0.05; done; exec "$@"';
  const providers = { p: providerOf(['sh', '-c', wait, 'sh', ...puppet().transport.argv]) };
  const events = { 'tool.before': eventOf([stepOf('p', 'observe', ['observe'], 'report')]) };
  const space = new Workspace({ hold: '' });
  await Hook.print(space);
  const daemon = DaemonClient.of(space.stateDir) ?? expect.fail();
  const policy = { origin: 'named', text: policyOf({ providers, events }), protectedFiles: [] } as const;
  const door = 'claude-printed';
  const bound = daemon.call('bind', { door, session: 'one', directory: space.project, policy, env: space.env });
  await expect.poll(() => space.has('asked')).toBe(true);
  await daemon.call('release', { door });
  rmSync(space.path('hold'));
  await expect(bound).rejects.toThrow('no longer serves');
  expect(readFileSync(join(space.stateDir, 'daemon.log'), 'utf8')).toBe('');
});
