import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { userFolders } from '../../src/config/places.ts';
import { projectRoot } from '../../src/config/repository.ts';
import { VALID } from './documents.ts';
import { homeWith } from './project.ts';

test('the XDG variables count only if they are absolute', () => {
  expect(userFolders({ HOME: '/home/user', XDG_CONFIG_HOME: '/etc/xdg', XDG_STATE_HOME: 'state' })).toEqual({
    config: '/etc/xdg/reins',
    state: '/home/user/.local/state/reins',
    cache: '/home/user/.cache/reins',
  });
});

test('the project is the git top level, else the directory', () => {
  const { at, git } = homeWith({ 'app/src/.git/stray': '' });
  git('worktree', 'add', 'nested');
  expect(projectRoot(at('app/src/not/there'))).toBe(at('app'));
  expect(projectRoot(at('app/src/main.py/below'))).toBe(at('app'));
  expect(projectRoot(at('app/nested/src'))).toBe(at('app/nested'));
  expect(projectRoot(at('loose'))).toBe(at('loose'));
});

test("the order is: named, nearest, the user's own, default", () => {
  const found = ['app/src/aw.yaml', 'app/aw.yaml', 'aw.yaml', '.config/reins/aw.yaml'];
  const { at, choose } = homeWith(Object.fromEntries([...found, 'app/ci.yaml'].map((file) => [file, VALID])));
  expect(choose('app/src', '../ci.yaml')).toMatchObject({
    origin: 'named',
    file: at('app/ci.yaml'),
    trust: { trusted: true },
  });
  for (const file of found) {
    const origin = file.startsWith('.config') ? 'user' : 'project';
    expect(choose('app/src')).toMatchObject({ origin, file: at(file), trust: { trusted: false } });
    rmSync(at(file));
  }
  const { origin, candidates } = choose('app/src');
  expect(origin).toBe('default');
  expect(candidates).toEqual(expect.arrayContaining([...found.map(at), '/aw.yaml']));
});

test('a named file that is missing is refused, and one that exists has its scripts listed', () => {
  const { at, choose } = homeWith({ 'app/ci.yaml': VALID, 'app/gate.py': '' });
  expect(() => choose('app', 'typo.yaml')).toThrow('no such file');
  expect(choose('app', 'ci.yaml').scripts).toEqual([at('app/gate.py')]);
});

test('a broken link or a pipe in the place of aw.yaml is a fault, not a reason to look further', () => {
  const { at, choose } = homeWith({});
  symlinkSync('nowhere', at('app/aw.yaml'));
  execFileSync('mkfifo', [at('app/src/aw.yaml')]);
  expect(choose('app').trust).toMatchObject({ faults: [{ code: 'file_missing' }] });
  expect(choose('app/src').trust).toMatchObject({ faults: [{ code: 'not_a_file' }] });
});
