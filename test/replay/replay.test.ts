import { appendFileSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LONGEST_LINE_BYTES } from '../../src/process/lines.ts';
import { REINS, run } from '../support/command.ts';
import { tokenNamed } from '../support/contract.ts';
import { eventOf, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { claudeCall, claudeShell, countsByRule, lines, replayed } from './records.ts';

const SESSION = '.claude/projects/p/session-1.jsonl';

test('it reports by rule from the usual folder, counts a repeated call once, and runs and stores nothing', async () => {
  const space = new Workspace();
  const { project, home } = space;
  const reset = claudeShell(project, 'git reset --hard');
  writeFiles(home, {
    [SESSION]: lines(claudeShell(project, 'touch it.ran'), reset, claudeCall(project, 'Read', { file_path: '.env' })),
    '.claude/projects/p/fork.jsonl': lines({ ...reset, sessionId: 'fork' }, claudeShell(project, 'git reset --hard')),
    '.claude/projects/p/session-1/subagents/agent-1.jsonl': lines(claudeShell(project, 'git reset --hard HEAD~1')),
    '.claude/projects/p/session-1/subagents/agent-1.meta.json': '{}',
  });
  const before = readdirSync(space.root, { recursive: true });

  const summary = await replayed(space);
  expect(summary).toMatchObject({ files: 3, calls: 5, repeats: 1, unreadableLines: 0, unreadableFiles: [] });
  expect(summary.verdicts).toMatchObject({ allowed: 1, blocked: 4 });
  expect(summary.rules[0]).toMatchObject({ rule: 'git.reset-hard', verdict: 'blocked', count: 3 });
  expect(summary.rules[0]?.examples).toHaveLength(2);
  expect(summary.rules[1]?.examples).toMatchObject([{ summary: '.env', file: join(home, SESSION), line: 3 }]);
  const { stdout, stderr } = await space.reins(['replay']);
  expect(stdout).toMatch(/5 calls from 3 transcripts.*blocked: 4 calls \(80.0%\).*git.reset-hard: 3 calls.*1 repeat/s);
  expect(stderr).toBe('');
  expect(readdirSync(space.root, { recursive: true })).toEqual(before);
});

test('a call is judged where it was made, in the project where its session started', async () => {
  const space = new Workspace();
  const gone = '/srv/no-longer-here';
  const records = [
    claudeShell(gone, 'ls'),
    claudeShell(`${gone}/a/b`, 'rm -rf ../c'),
    claudeShell(`${gone}/a`, 'rm -rf ..'),
  ];
  writeFiles(space.root, { 'elsewhere/projects/p/s.jsonl': lines(...records) });
  expect(await replayed(space)).toMatchObject({ files: 0, calls: 0 });
  expect((await space.reins(['replay'])).stdout).toContain('There are no transcripts');

  space.env.CLAUDE_CONFIG_DIR = join(space.root, 'elsewhere');
  const { rules } = await replayed(space);
  expect(rules.flatMap(({ examples }) => examples)).toMatchObject([{ summary: 'rm -rf ..', cwd: `${gone}/a` }]);
});

test('examples hold no secret and no control character, even where they are cut', async () => {
  const space = new Workspace({ '.env': 'DB_PASSWORD=c0rrect-horse-battery\n' });
  const token = tokenNamed('replay');
  const commands = [
    `git reset --hard; echo ${token} c0rrect-horse-battery \x1b[2J\u202e`,
    `git reset --hard; echo ${'x'.repeat(160)} ${token}`,
  ];
  writeFiles(space.home, { [SESSION]: lines(...commands.map((command) => claudeShell(space.project, command))) });
  for (const args of [['replay'], ['replay', '--json']]) {
    const { stdout } = await space.reins(args);
    expect(stdout).toContain('[REDACTED:github-token');
    for (const hidden of [token.slice(0, 10), 'horse', '\x1b']) expect(stdout).not.toContain(hidden);
  }
  expect((await space.reins(['replay'])).stdout).toContain('\\u{1b}[2J\\u{202e}');
});

test('what cannot be read is counted, and the rest of the file is still replayed', async () => {
  const space = new Workspace();
  const reset = () => JSON.stringify(claudeShell(space.project, 'git reset --hard # \u2028'));
  const nameless = claudeCall(space.project, '', {});
  const big = claudeCall(space.project, 'Write', { file_path: 'aw.yaml', content: 'x'.repeat(3_000_000) });
  const file = join(space.root, 'odd/session.jsonl');
  const start = `\uFEFF${reset()}\r\n\r\nnot json\n[1]\n${lines(nameless, big)}`;
  writeFiles(space.root, { 'odd/session.jsonl': start, 'odd/other.jsonl': '{"a":1}\n', 'odd/empty.jsonl': '' });
  truncateSync(file, Buffer.byteLength(start) + LONGEST_LINE_BYTES + 1);
  appendFileSync(file, `\n${reset()}\n${reset().slice(0, -20)}`);
  symlinkSync('.', join(space.root, 'odd/loop'));

  const summary = await replayed(space, join(space.root, 'odd'), file);
  expect(summary).toMatchObject({
    calls: 3,
    unreadableLines: 5,
    unreadableFiles: [join(space.root, 'odd/other.jsonl')],
  });
  expect(countsByRule(summary)['git.reset-hard']).toBe(2);
  expect((await space.reins(['replay', file])).stdout).toContain('Could not read 5 lines.');
  expect(await space.reins(['replay', 'absent'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no such'),
  });
});

test('--against lists what another policy would change, and nothing else', async () => {
  const space = new Workspace();
  const { project } = space;
  const guard = providerOf(['reins', 'provider', 'guard'], {
    rules: [{ id: 'no-publish', command: 'npm publish' }],
    exceptions: [{ rule: 'git.reset-hard' }],
  });
  space.write({ 'next.yaml': policyOf({ providers: { guard } }) });
  const commands = [
    'npm publish',
    'npm publish --tag next',
    'git reset --hard',
    'git clean -fdx',
    'echo > aw.yaml',
    'ls',
  ];
  writeFiles(space.home, { [SESSION]: lines(...commands.map((command) => claudeShell(project, command))) });

  expect((await replayed(space, '--against', 'next.yaml')).against).toMatchObject({
    changed: 3,
    changes: [
      {
        from: { verdict: 'allowed' },
        to: { verdict: 'blocked', rule: expect.stringContaining('no-publish') },
        count: 2,
      },
      { from: { verdict: 'blocked', rule: 'git.reset-hard' }, to: { verdict: 'allowed' }, count: 1 },
    ],
  });
  expect((await space.reins(['replay', '--against', 'next.yaml'])).stdout).toContain(
    'blocked (git.reset-hard) -> allowed',
  );
});

test("a provider's rewrites and failures are told from its blocks", async () => {
  const space = new Workspace();
  const providers = { own: puppet({ from: 'npm', to: 'pnpm', crashOn: 'crash' }) };
  const events = { 'tool.before': eventOf([stepOf('own', 'rewrite', ['replace_input'], 'block')]) };
  space.write({ 'own.yaml': policyOf({ providers, events }) });
  writeFiles(space.home, {
    [SESSION]: lines(...['npm test', 'crash'].map((each) => claudeShell(space.project, each))),
  });
  expect((await replayed(space, '--config', 'own.yaml')).verdicts).toMatchObject({
    rewritten: 1,
    failed: 1,
    blocked: 0,
  });
});

test('a terminal is shown progress, which is cleared before the report', async () => {
  const space = new Workspace();
  writeFiles(space.home, { [SESSION]: lines(claudeShell(space.project, 'ls')) });
  const { stdout } = await space.reinsAtTerminal(['replay']);
  expect(stdout).toMatch(/\rReplaying: \d+%/);
  expect(stdout).toContain('\r\x1b[KReplayed 1 call');
});

test('a history larger than the heap is replayed', { timeout: 240_000 }, async () => {
  const space = new Workspace();
  const file = join(space.root, 'long.jsonl');
  writeFileSync(file, '');
  const padding = 'x'.repeat(20_000);
  for (let batch = 0; batch < 20; batch++) {
    const commands = Array.from({ length: 200 }, (_, at) => `git reset --hard ${batch}.${at} # ${padding}`);
    appendFileSync(file, lines(...commands.map((command) => claudeShell(space.project, command))));
  }
  const [node, entry] = REINS;
  const argv = [node, '--max-old-space-size=48', entry, 'replay', '--json', file];
  const { stdout, stderr } = await run(argv, { cwd: space.project, env: space.env });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({ calls: 4000, repeats: 0, verdicts: { blocked: 4000 } });
});
