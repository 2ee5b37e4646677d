import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from '../support/policy.ts';
import { jsonLines, Workspace } from '../support/workspace.ts';

test.each([
  [['nonsense']],
  [['run']],
  [['hook', 'claude']],
  [['audit', '--since', 'lately']],
  [['audit', '--verdict', 'fine']],
])('%j is wrong usage', async (args) => {
  expect(await new Workspace().reins(args)).toMatchObject({ status: 2, stdout: '' });
});

describe('check', () => {
  test('gives the verdict, the rule and why, and leaves no state', async () => {
    const space = new Workspace();
    expect(await space.reins(['check', 'ls'])).toMatchObject({ status: 0, stdout: 'allow\n' });
    expect(await space.reins(['check', DESTRUCTIVE])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^block .*rule git\..*git stash/),
    });
    expect(existsSync(space.stateDir)).toBe(false);
  });

  test('answers each line of JSON, in step, for folders that need not exist', async () => {
    const lines = [
      `\uFEFF${JSON.stringify({ tool: 'bash', input: { command: 'rm -rf /srv/app/dist' }, cwd: '/srv/app' })}`,
      JSON.stringify({ tool: 'bash', input: { command: 'rm -rf /srv/app/dist' }, cwd: '/srv/other' }),
      '',
      '{"tool": "bash", "input": {"cmd": "CANARY"}}',
      JSON.stringify({ tool: 'file_write', input: { path: '/etc/passwd' } }),
      JSON.stringify({ tool: 'Read', input: { file_path: 'README.md' } }),
    ];
    const { stdout } = await new Workspace().reins(['check', '--json'], lines.join('\r\n'));
    const verdicts = jsonLines<{ decision: string; reason: string }>(stdout);
    expect(verdicts.map(({ decision }) => decision)).toEqual(['allow', 'block', 'block', 'block', 'allow']);
    expect(verdicts[2]?.reason).toContain('Line 4');
    expect(stdout).not.toContain('CANARY');
  });

  test("runs the policy's own providers, and shows a rewrite", async () => {
    const events = { 'tool.before': eventOf([stepOf('p', 'rewrite', ['replace_input'], 'block'), GUARD_STEP]) };
    const space = new Workspace({
      'p.json': policyOf({ providers: { p: puppet({ from: '--hard', to: '--keep' }) }, events }),
    });
    const { stdout } = await space.reins(['check', '--config', 'p.json', '--json', DESTRUCTIVE]);
    expect(JSON.parse(stdout)).toEqual({
      decision: 'allow',
      rule: null,
      reason: null,
      input: { command: 'git reset --keep' },
    });
  });
});

test('init points editors to the schema, and replaces nothing unasked', async () => {
  const space = new Workspace();
  await space.reins(['init', 'claude']);
  const schema = fileURLToPath(/\$schema=(\S+)/.exec(space.read('aw.yaml'))?.[1] ?? '');
  expect(JSON.parse(readFileSync(schema, 'utf8')).properties).toHaveProperty('spec');
  space.write({ 'aw.yaml': 'mine' });
  expect([(await space.reins(['init'])).status, space.read('aw.yaml')]).toEqual([1, 'mine']);
});

test('audit filters, follows and verifies', async () => {
  const space = new Workspace();
  expect((await space.reins(['audit'])).stdout).toContain('Nothing is recorded yet');
  const { child } = space.startReins(['audit', '--follow', '--verdict', 'blocked']);
  let followed = '';
  child.stdout?.on('data', (text) => {
    followed += text;
  });
  const hook = await Hook.print(space);
  await hook.before('ls', { tool_name: 'Odd\u001b[2J', session_id: 'two' });
  await hook.before(DESTRUCTIVE);
  await expect.poll(() => followed).toMatch(/^ID .*\n2 .*Bash +blocked .*git\.\S+\n$/);

  const count = async (...filter: string[]) => (await space.audit(...filter)).length;
  expect(await count('--session', 'two')).toBe(1);
  expect(await count('--project', '.', '--agent', 'claude', '--since', '1h')).toBe(2);
  expect(await count('--project', space.home)).toBe(0);
  expect(await count('--since', '2999-01-01')).toBe(0);
  expect(await space.audit('--last', '1')).toMatchObject([{ verdict: 'blocked' }]);
  expect((await space.reins(['audit'])).stdout).not.toContain('\u001b');
  expect((await space.reins(['audit', 'verify'])).stdout).toContain('The chain of 2 rows is whole');
});

test("demo shows each kind of verdict and its audit, and touches none of the user's state", async () => {
  const space = new Workspace({ 'aw.yaml': 'not even valid' });
  const { calls, audit, chain } = JSON.parse((await space.reins(['demo', '--json'])).stdout);
  const verdicts = calls.map(({ verdict }: { verdict: string }) => verdict);
  expect(verdicts.join(' ')).toBe('allowed allowed allowed blocked blocked blocked blocked redacted blocked');
  expect(audit).toMatchObject(verdicts.map((verdict: string) => ({ verdict })));
  expect([chain.ok, existsSync(space.stateDir)]).toEqual([true, false]);
});

test('doctor gives each problem a fix', async () => {
  const space = new Workspace({ 'aw.yaml': policyOf() });
  const { stdout, status } = await space.reins(['doctor', 'claude', '--json']);
  const findings: { status: string }[] = JSON.parse(stdout).sections.flatMap(
    ({ findings }: { findings: object[] }) => findings,
  );
  expect(findings.filter((finding) => finding.status === 'problem')).toMatchObject([
    { check: 'policy', fix: expect.stringContaining('reins trust') },
    { check: 'found', fix: 'Install Claude Code.' },
  ]);
  expect(status).toBe(1);
});
