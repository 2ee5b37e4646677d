import { mkdirSync, readdirSync } from 'node:fs';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { auditFile } from '../../src/audit/database.ts';
import { AuditReader } from '../../src/audit/reader.ts';
import { Retention } from '../../src/audit/retention.ts';
import { AuditWriter } from '../../src/audit/writer.ts';
import { scratchFolder } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const DAY = 24 * 60 * 60_000;

/** A row for each age, in days. */
function storeAged(ages: readonly number[], folder = scratchFolder()) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const writer = new AuditWriter(folder);
  for (const age of ages) writer.append({ event: 'tool.before', verdict: 'allowed', time: Date.now() - age * DAY });
  const sql = (change: string) => new Database(auditFile(folder)).exec(change);
  return { folder, writer, sql, retention: new Retention(folder), reader: new AuditReader(folder) };
}

test('by default nothing is removed', async () => {
  const { retention, reader } = storeAged([5000, 400, 0]);
  expect(await retention.prune()).toBe(0);
  expect(reader.verify()).toMatchObject({ ok: true, rows: 3 });
});

test('expired rows go, the rest keep their ids and hashes, and the chain verifies', async () => {
  const { retention, reader } = storeAged([...Array(1200).fill(40), 29.9, 50, 0]);
  const kept = [...reader.rows({}, 1200)];
  retention.keepFor(30);
  expect(await retention.prune()).toBe(1200);
  expect(await retention.prune()).toBe(0);
  expect([...reader.rows({})]).toMatchObject([
    ...kept,
    { event: 'reins.retain', rule: 'keep.30d' },
    { event: 'reins.prune', call: '1200' },
  ]);
  expect(reader.verify()).toMatchObject({ ok: true, rows: 5, removed: 1200 });

  expect(await retention.prune(Date.now() + 100 * DAY)).toBe(5);
  expect(reader.verify()).toMatchObject({ ok: true, rows: 1, removed: 1205 });
});

test('a writer whose last row has been removed goes on at the end, and two prunings can overlap', async () => {
  const { folder, writer, retention, reader } = storeAged([9]);
  storeAged(Array(1100).fill(8), folder);
  retention.keepFor(1);
  const counts = await Promise.all([retention.prune(), new Retention(folder).prune()]);
  expect(counts[0] + counts[1]).toBe(1101);
  writer.append({ event: 'tool.after', verdict: 'allowed' });
  expect([...reader.rows({})].at(-1)?.event).toBe('tool.after');
  expect(reader.verify()).toMatchObject({ ok: true, removed: 1101 });
});

test.each([
  ['DELETE FROM audit WHERE id = 3', 3],
  ["UPDATE audit SET tool = 'x' WHERE id = 3", 3],
  [
    'UPDATE retention SET removed_id = 3, removed_hash = (SELECT hash FROM audit WHERE id = 3); DELETE FROM audit WHERE id = 3',
    3,
  ],
  ["INSERT INTO audit (id, time, event, verdict, micros, steps, hash) VALUES (1, 0, 'x', 'allowed', 0, '[]', '')", 3],
  ["DELETE FROM audit WHERE event = 'reins.prune'", 1],
])('after pruning, verify finds: %s', async (change, brokenAt) => {
  const { retention, reader, sql } = storeAged([9, 8, 0, 0]);
  retention.keepFor(2);
  await retention.prune();
  sql(change);
  expect(reader.verify()).toMatchObject({ ok: false, brokenAt });
});

test('a row that was made to look old is not removed', async () => {
  const { retention, reader, sql } = storeAged([9, 0, 0]);
  retention.keepFor(2);
  sql('UPDATE audit SET time = 1 WHERE id = 2');
  await expect(retention.prune()).rejects.toThrow('breaks at row 2');
  expect([...reader.rows({})]).toHaveLength(4);
});

test('only a person sets it, and the daemon applies it', async () => {
  const space = new Workspace();
  expect((await space.reins(['audit', 'retain', '--json'])).stdout).toBe('{"days":null,"removed":0}\n');
  expect(readdirSync(space.home)).toEqual([]);
  const { retention } = storeAged([100, 20, 0], space.stateDir);
  expect((await space.reins(['audit', 'retain', '1d', '--yes'])).stderr).toContain('Only a person');
  expect(await space.reins(['audit', 'retain', '6m'])).toMatchObject({ status: 2 });
  expect(await space.reinsAtTerminal(['audit', 'retain', '1d'], 'n\n')).toMatchObject({ status: 1 });
  expect((await space.reinsAtTerminal(['audit', 'retain', '90d'], 'y\n')).stdout).toContain('90 days. Removed 1.');

  retention.keepFor(10);
  await space.reins(['daemon', 'start']);
  await expect
    .poll(async () => (await space.reins(['audit', 'verify'])).stdout)
    .toMatch(/is whole.*Retention removed the first 2\./);
});
