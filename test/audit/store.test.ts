import { statSync } from 'node:fs';
import fc from 'fast-check';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { auditFile } from '../../src/audit/database.ts';
import { AuditReader } from '../../src/audit/reader.ts';
import { AuditWriter } from '../../src/audit/writer.ts';
import { scratchFolder } from '../support/scratch.ts';

function storeOf(rows: number): string {
  const folder = scratchFolder();
  const writer = new AuditWriter(folder);
  for (let n = 1; n <= rows; n++)
    writer.append({ event: 'tool.before', verdict: n % 3 ? 'allowed' : 'blocked', time: n, tool: `tool${n}` });
  return folder;
}

test('version 1 of the format hashes as it always has', () => {
  const folder = storeOf(2);
  expect(new AuditReader(folder).verify()).toEqual({
    ok: true,
    rows: 2,
    head: '478342564393687906eb886fba48487ec2528ccfd87172ff83babd55fae3bde3',
  });
  expect(statSync(auditFile(folder)).mode & 0o777).toBe(0o600);
});

test.each([
  ["UPDATE audit SET verdict = 'allowed' WHERE id = 3", 3],
  ['UPDATE audit SET time = 99 WHERE id = 5', 5],
  ['DELETE FROM audit WHERE id = 2', 2],
  ['DELETE FROM audit WHERE id = 1', 1],
  ['UPDATE audit SET id = 9 WHERE id = 5', 5],
])('verify finds: %s', (change, brokenAt) => {
  const folder = storeOf(5);
  new Database(auditFile(folder)).exec(change);
  expect(new AuditReader(folder).verify()).toMatchObject({ ok: false, brokenAt });
});

test('several writers keep one chain, whatever text they are given', () => {
  const folder = scratchFolder();
  const writers = [new AuditWriter(folder), new AuditWriter(folder)] as const;
  const awkward = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 600 }),
    fc.constantFrom('\0a', '\ud800', '1e3', `${'a'.repeat(511)}😀`),
  );
  const entries = fc.sample(fc.tuple(fc.constantFrom(0, 1), awkward), { seed: 3, numRuns: 300 });
  for (const [which, text] of entries)
    writers[which].append({ event: 'tool.before', verdict: 'allowed', tool: text, project: text });
  expect(new AuditReader(folder).verify()).toMatchObject({ ok: true, rows: 300 });
});

test('filters and pages', () => {
  const reader = new AuditReader(storeOf(4500));
  const ids = (...args: Parameters<AuditReader['rows']>) => [...reader.rows(...args)].map(({ id }) => id);
  expect(ids({})).toHaveLength(4500);
  expect(ids({ verdict: 'blocked', since: 4495 })).toEqual([4497, 4500]);
  expect(ids({ verdict: 'blocked' }, reader.idBeforeNewest({ verdict: 'blocked' }, 2))).toEqual([4497, 4500]);
  expect(ids({ tool: "x' OR '1'='1" })).toEqual([]);
  expect(ids({ failed: true })).toEqual([]);
});

test('a store that is damaged, or from a later release, is refused and left alone', () => {
  expect(
    () => new AuditWriter(scratchFolder({ 'audit.db': 'not a database, but long enough to be read as one' })),
  ).toThrow(/SQLITE_NOTADB.*move it aside/);
  const folder = storeOf(1);
  new Database(auditFile(folder)).exec('PRAGMA user_version = 99');
  expect(() => new AuditReader(folder)).toThrow('A newer Reins');
});
