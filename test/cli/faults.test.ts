import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { quoteForShell } from '../../src/process/quote.ts';
import { REINS, run } from '../support/command.ts';
import { DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { eventOf, policyOf, puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const reins = REINS.map(quoteForShell).join(' ');
const inShell = ({ project, env }: Workspace, script: string) => run(['bash', '-c', script], { cwd: project, env });

test.each([
  [['run', 'claude', '--api-key=CANARY'], /'--api-key'.*go after --/s],
  [['run', 'claude', '-kCANARY'], /'-k'/],
  [['check', 'git', 'reset', '--hard'], /goes in quotes/],
  [['audit', '--event', 'CANARY'], /one of session.start/],
  [['pause', "CANARY' is invalid\nCANARY"], /length of time/],
])('%j is wrong usage, and no value is quoted', async (args, advice) => {
  const { status, stderr } = await new Workspace().reins(args);
  expect([status, stderr]).toEqual([2, expect.stringMatching(advice)]);
  expect(stderr).not.toContain('CANARY');
});

test('options before an audit verb count as they do after it', async () => {
  const space = new Workspace();
  const { stdout } = await space.reins(['audit', '--json', '--config', 'absent.yaml', 'verify']);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, diagnostics: [{ file: space.path('absent.yaml') }] });
});

test('a store that cannot be reached is not called empty or whole', async () => {
  const space = new Workspace();
  mkdirSync(space.stateDir, { recursive: true });
  symlinkSync('audit.db', join(space.stateDir, 'audit.db'));
  for (const args of [['audit'], ['audit', 'verify']]) {
    expect(await space.reins(args)).toMatchObject({ status: 1, stdout: '' });
  }
});

test('a removed folder is named as the cause', async () => {
  const { stdout } = await inShell(new Workspace(), `mkdir gone; cd gone; rmdir ../gone; ${reins} check --json ls`);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ code: 'no_directory' }]);
});

test('check does not pass when its reader goes away early', async () => {
  const line = quoteForShell(JSON.stringify({ tool: 'bash', input: { command: DESTRUCTIVE } }));
  const { status, stderr } = await inShell(
    new Workspace(),
    `yes ${line} | ${reins} check | head -1; exit $((PIPESTATUS[1]))`,
  );
  expect([status, stderr]).toEqual([1, '']);
});

test('check tells of a step that failed and only reported it', async () => {
  const events = { 'tool.before': eventOf([stepOf('p', 'block', ['block'], 'report')]) };
  const space = new Workspace({ 'p.yaml': policyOf({ providers: { p: puppet({ crashOn: 'ls' }) }, events }) });
  expect((await space.reins(['check', '--config', 'p.yaml', 'ls'])).stdout).toBe('allow  though a step failed: exit\n');
});

test('a reload says what the new policy leaves uncovered', async () => {
  const space = new Workspace({ 'p.yaml': policyOf() });
  await Hook.print(space, '--config', 'p.yaml');
  space.write({ 'p.yaml': policyOf({ events: { 'runtime.exited': eventOf([]) } }) });
  const { stdout } = await space.reins(['daemon', 'reload', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, diagnostics: [{ code: 'event_unavailable' }] });
});

test('doctor finds a daemon that cannot start', async () => {
  const space = new Workspace();
  mkdirSync(space.stateDir, { recursive: true, mode: 0o700 });
  writeFiles(space.stateDir, { 'daemon.lock': 'damaged' });
  expect((await space.reins(['doctor', '--no-probe'])).stdout).toMatch(/PROBLEM +daemon.*lock file/);
});
