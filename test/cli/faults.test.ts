import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { sampleText } from '../inputs/formats.ts';
import { REINS, run } from '../support/command.ts';
import { DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { eventOf, policyOf, puppet, stepOf } from '../support/policy.ts';
import { isAlive } from '../support/processes.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const reins = REINS.map(quoteForShell).join(' ');
const inShell = ({ project, env }: Workspace, script: string) => run(['bash', '-c', script], { cwd: project, env });

test.each([
  [['run', 'claude', '--api-key=CANARY'], /'--api-key'.*go after --/s],
  [['run', 'claude', '-kCANARY'], /'-k'/],
  [['check', 'git', 'reset', '--hard'], /goes in quotes/],
  [['claude'], /`reins run AGENT` starts/],
  [['validate'], /reins validate aw.yaml/],
  [['audit', 'verfy'], /show, verify and retain/],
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

test('a policy that is saved as aw.yml is not passed over in silence', async () => {
  const space = new Workspace({ 'aw.yml': "name: another program's" });
  const hook = await Hook.print(space);
  space.write({ 'aw.yml': policyOf() });
  const said = /aw\.yml: .*Rename it to aw\.yaml/;
  expect(await space.reins(['run', 'claude'])).toMatchObject({ status: 1, stderr: expect.stringMatching(said) });
  expect(JSON.parse((await hook.raw(hook.payload('ls'))).stdout).systemMessage).toMatch(said);
  expect((await space.reins(['check', '--config', 'aw.yml', 'ls'])).status).toBe(0);
});

test.each([
  ['validate', 'fleet.yaml', 'reins fleet apply --dry-run'],
  ['validate', 'request.json', 'reins admit'],
  ['admit', 'openclaw.json', 'reins validate'],
])('%s names the verb for %s', async (verb, file, advice) => {
  const { stdout } = await new Workspace({ [file]: sampleText(file) }).reins([verb, file, '--json']);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ message: expect.stringContaining(advice) }]);
});

test('run says how to add an agent that the policy lacks', async () => {
  const space = new Workspace({ 'p.yaml': policyOf() });
  const { stderr } = await space.reins(['run', '--config', 'p.yaml', 'qoder']);
  expect(stderr).toContain('Add `qoder: {adapter: qoder, argv: [qodercli]}`');
});

test('an interrupted probe leaves no folder and no daemon', async () => {
  const [space, TMPDIR] = [new Workspace(), scratchFolder()];
  space.write({ 'bin/claude': '#!/bin/sh\n[ "$1" = --version ] && exit\ntouch started\nexec sleep 600\n' });
  chmodSync(space.path('bin/claude'), 0o755);
  const { child, done } = space.startReins(['doctor', 'claude'], {
    TMPDIR,
    PATH: `${space.path('bin')}:${space.env.PATH}`,
  });
  const inProbe = (path: string) => join(TMPDIR, readdirSync(TMPDIR)[0] ?? '', path);
  await expect.poll(() => existsSync(inProbe('project/started')), { timeout: 50_000 }).toBe(true);
  const daemon = DaemonClient.of(inProbe('state/reins'))?.card.pid ?? expect.fail('The probe has no daemon.');
  child.kill('SIGINT');
  expect([(await done).signal, readdirSync(TMPDIR)]).toEqual(['SIGINT', []]);
  await expect.poll(() => isAlive(daemon)).toBe(false);
});
