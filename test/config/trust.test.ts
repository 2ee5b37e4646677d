import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reins } from '../support/command.ts';
import { changed, VALID } from './documents.ts';
import { homeWith } from './project.ts';

const OTHER = changed({ '800': '900' });

function trusted(policy = VALID, files: Record<string, string> = { 'app/gate.py': 'pass' }) {
  const home = homeWith({ 'app/aw.yaml': policy, ...files });
  home.trust();
  return home;
}

test('a change needs approval, and the difference shows it', () => {
  const { write, choose, isTrusted } = trusted();
  expect(isTrusted('app/src')).toBe(true);
  write({ 'app/aw.yaml': OTHER });
  expect(choose().trust).toMatchObject({
    trusted: false,
    difference: expect.stringContaining('\n-      timeout_ms: 800\n+      timeout_ms: 900\n'),
    lastTrusted: { bytes: Buffer.from(VALID), scriptsUnchanged: true },
  });
});

test('comments, line endings and layout need none', () => {
  const { write, isTrusted } = trusted();
  write({
    'app/aw.yaml': `\uFEFF# Ours\n${changed({ '\n  name: shop': ' {name: "shop"}' })}`.replaceAll('\n', '\r\n'),
  });
  expect(isTrusted()).toBe(true);
});

describe('scripts', () => {
  test.each([
    './gate.py',
    'python3, tools/../gate.py',
    'check, --rules=gate.py',
    'sh, -c, "python3 \'gate.py\' >> calls.log"',
  ])('[%s] covers the script', (argv) => {
    const files = { 'app/gate.py': 'pass', 'app/calls.log': '', 'app/python3': '' };
    const { at, write, choose } = trusted(changed({ 'python3, gate.py': argv }), files);
    expect(choose().scripts).toContain(at('app/gate.py'));
    expect(choose().scripts).not.toContain(at('app/calls.log'));
    write({ 'app/gate.py': 'other' });
    expect(choose().trust).toMatchObject({
      difference: '! script changed: gate.py',
      lastTrusted: { scriptsUnchanged: false },
    });
  });

  test("a file that shares a built-in's name is no script", () => {
    const { choose } = trusted(changed({ 'python3, gate.py': 'reins, provider, redact' }), { 'app/redact': '' });
    expect(choose().scripts).toEqual([]);
  });

  test('one that appears, vanishes or would be found from another directory needs approval', () => {
    const { at, write, isTrusted } = trusted(changed({ '[openclaw]': '[./start.sh]' }));
    write({ 'app/src/gate.py': 'other' });
    expect([isTrusted('app'), isTrusted('app/src')]).toEqual([true, false]);
    write({ 'app/start.sh': '' });
    expect(isTrusted()).toBe(false);
    rmSync(at('app/start.sh'));
    rmSync(at('app/gate.py'));
    expect(isTrusted()).toBe(false);
  });

  test("the user's own policy does not vouch for a project's script", () => {
    const { trust, isTrusted } = homeWith({ '.config/reins/aw.yaml': VALID, 'app/gate.py': '' });
    trust('.config/reins/aw.yaml');
    expect([isTrusted('elsewhere'), isTrusted('app')]).toEqual([true, false]);
  });

  test('an absolute path counts inside the repository only, from any worktree', () => {
    const { at, git, write, trust, choose } = homeWith({ 'app/gate.py': '', 'bin/python3': '' });
    write({ 'app/aw.yaml': changed({ 'python3, gate.py': `${at('bin/python3')}, ${at('app/gate.py')}` }) });
    git('worktree', 'add', '../second');
    cpSync(at('app/aw.yaml'), at('second/aw.yaml'));
    expect(trust().scripts).toEqual([at('app/gate.py')]);
    expect(choose('second')).toMatchObject({ scripts: [at('app/gate.py')], trust: { trusted: true } });
  });
});

describe('the repository', () => {
  test('shares trust with its worktrees, and not with a clone or a folder that claims to be one', () => {
    const { at, git, write, isTrusted } = trusted();
    git('worktree', 'add', '../second');
    git('clone', '.', '../clone');
    cpSync(at('second'), at('claimant'), { recursive: true });
    expect(['second', 'clone', 'claimant'].map(isTrusted)).toEqual([true, false, false]);
    write({ 'second/gate.py': 'other' });
    expect(['app', 'second'].map(isTrusted)).toEqual([true, false]);
  });

  test('keeps the approved versions of two branches, and each checkout its own last one', () => {
    const { git, write, trust, choose, isTrusted } = trusted();
    git('worktree', 'add', '../second');
    git('checkout', '-b', 'feature');
    write({ 'app/aw.yaml': OTHER });
    trust();
    git('commit', '-am', 'Wait longer');
    git('checkout', 'main');
    expect(isTrusted()).toBe(true);
    git('checkout', 'feature');
    expect(['app', 'second'].map(isTrusted)).toEqual([true, true]);
    write({ 'app/aw.yaml': 'broken' });
    expect(choose().trust).toMatchObject({ lastTrusted: { bytes: Buffer.from(OTHER) } });
  });
});

test('the record is versioned and owner-only, and a doubtful one is refused and left alone', () => {
  const { at, trust, choose } = trusted();
  const folder = at('.local/state/reins/trust');
  const [record = '', ...others] = readdirSync(folder).map((name) => join(folder, name));
  expect([others, statSync(folder).mode & 0o777, statSync(record).mode & 0o777]).toEqual([[], 0o700, 0o600]);
  expect(JSON.parse(readFileSync(record, 'utf8')).version).toBe(1);
  writeFileSync(record, '{"version":2}');
  expect(() => trust()).toThrow('newer Reins');
  expect(readFileSync(record, 'utf8')).toBe('{"version":2}');
  chmodSync(record, 0o666);
  expect(() => choose()).toThrow('Another user');
});

describe('reins trust', () => {
  test('approves the policy that applies here', async () => {
    const { at, env, isTrusted } = homeWith({ 'app/aw.yaml': VALID, 'app/gate.py': '' });
    const { status, stdout } = await reins(['trust', '--json'], { cwd: at('app/src'), env });
    const approved = [{ file: at('app/aw.yaml'), scripts: [at('app/gate.py')] }];
    expect([status, JSON.parse(stdout), isTrusted()]).toEqual([
      0,
      { ok: true, diagnostics: [], trusted: approved },
      true,
    ]);
  });

  test.each([
    [[], 'no_policy'],
    [['missing.yaml'], 'file_missing'],
    [['bad.yaml'], 'wrong_type'],
  ])('%j is refused', async (args, code) => {
    const { at, env } = homeWith({ 'app/bad.yaml': 'text' });
    const { status, stdout } = await reins(['trust', '--json', ...args], { cwd: at('app'), env });
    expect([status, JSON.parse(stdout)]).toMatchObject([1, { ok: false, diagnostics: [{ code }] }]);
  });
});
