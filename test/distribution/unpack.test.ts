import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { unpackProgram } from '../../src/kernel/distribution/unpack.ts';
import { scratchFolder } from '../support/scratch.ts';
import { archiveOf, sha256 } from './forge.ts';

async function unpack(archive: Buffer) {
  const folder = scratchFolder({ 'inner/archive': archive });
  const target = join(folder, 'inner/program');
  await unpackProgram(join(folder, 'inner/archive'), 'tool', target);
  return {
    content: readFileSync(target),
    mode: statSync(target).mode & 0o7777,
    files: readdirSync(folder, { recursive: true }),
  };
}

test("a large program comes whole out of the system tar's archive", async () => {
  const program = Buffer.concat([randomBytes(1 << 20), Buffer.alloc(3 << 20), randomBytes(777)]);
  const cwd = scratchFolder({ 'tool-1.0/tool': program, 'tool-1.0/docs/tool': 'a page' });
  const { content } = await unpack(execFileSync('tar', ['-czf', '-', '.'], { cwd, maxBuffer: 1 << 24 }));
  expect(sha256(content)).toBe(sha256(program));
});

test("no path, link or mode of the archive's is applied", async () => {
  const { content, mode, files } = await unpack(
    archiveOf(
      { path: '../tool', content: 'outside' },
      { path: 'link', type: 'SymbolicLink', linkpath: '..' },
      { path: 'link/other', content: 'through a link' },
      { path: 'tool', mode: 0o4777, content: 'the program' },
    ),
  );
  expect([String(content), mode, files.sort()]).toEqual([
    'the program',
    0o700,
    ['inner', 'inner/archive', 'inner/program'],
  ]);
});

const sound = archiveOf({ path: 'tool', content: randomBytes(4000).toString('hex') });
test.each([
  ['a link in its place', archiveOf({ path: 'tool', type: 'SymbolicLink', linkpath: 'archive' }), 'one regular file'],
  ['two of it', archiveOf({ path: 'tool', content: 'a' }, { path: 'bin/tool', content: 'b' }), 'one regular file'],
  ['a vast file', archiveOf({ path: 'tool', size: 2 ** 31 }), 'more than 1 GiB'],
  ['endless padding', gzipSync(Buffer.alloc(64 << 20)), 'one regular file'],
  ['an archive compressed twice', gzipSync(sound), 'not a sound'],
  ['half an archive', sound.subarray(0, sound.length / 2), 'not a sound'],
  ['a web page', Buffer.from('<html>'), 'not a sound'],
])('%s is refused', (_name, archive, words) => expect(unpack(archive)).rejects.toThrow(words));
