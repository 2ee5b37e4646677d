import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { AuditReader } from '../../src/audit/reader.ts';
import type { AuditRow } from '../../src/audit/record.ts';
import { Retention } from '../../src/audit/retention.ts';
import { AuditWriter } from '../../src/audit/writer.ts';
import { exportRows } from '../../src/console/activity/export.ts';
import { LiveRecord } from '../../src/console/activity/live-record.ts';
import { type ActivityQuery, selectionOf, summarize } from '../../src/console/activity/summary.ts';
import { NAME_FILTERS, OUTCOMES, RANGES, type Range } from '../../src/console/vocabulary.ts';
import { DAY_MS, MINUTE_MS } from '../../src/engine/time.ts';
import { run } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { writeSample } from './sample.ts';

const NOW = Date.now();

function recordOf(folder: string) {
  const record = new LiveRecord(folder);
  onTestFinished(() => record.close());
  const look = async (query: ActivityQuery = {}) => summarize(await record.read(true), { range: 'all', ...query }, NOW);
  const exported = async (query: ActivityQuery, format: 'csv' | 'jsonl') =>
    `${await buffer(exportRows(await record.read(true), selectionOf(query, NOW), format))}`;
  return { record, look, exported };
}

const sum = (counts: readonly number[]) => counts.reduce((total, count) => total + count, 0);
const outcomeOf = (row: AuditRow) => (row.failure ? 'failed' : row.verdict);

test('every filter gives what a plain reading of all the rows gives', async () => {
  const folder = scratchFolder();
  // Sparse over 40 days, then dense, so that blocks lie both across buckets and within one. The clock also goes back.
  const timeOf = (row: number) =>
    (row < 2000 ? NOW - (2000 - row) * 29 * MINUTE_MS : NOW - 6000 + row) - (row % 97 ? 0 : 900);
  writeSample(folder, 5000, timeOf);
  const all = [...new AuditReader(folder).rows({})];
  const { look } = recordOf(folder);

  const some = <Value>(values: fc.Arbitrary<Value>) => fc.option(values, { nil: undefined, freq: 2 });
  const queries = fc
    .record({
      like: fc.constantFrom(...all, ...all.filter(({ rule }) => rule)),
      fields: fc.subarray([...NAME_FILTERS], { maxLength: 2 }),
      verdict: some(fc.constantFrom(...OUTCOMES, 'allowed', 'blocked')),
      range: fc.constantFrom(...(Object.keys(RANGES) as Range[])),
      events: some(fc.constant('all' as const)),
      before: some(fc.nat(5000).map(String)),
      zone: fc.constantFrom('0', '-330', '480'),
    })
    .map(
      ({ like, fields, ...rest }): ActivityQuery => ({
        ...rest,
        ...Object.fromEntries(fields.map((field) => [field, like[field] ?? 'none'])),
      }),
    );

  let nonEmpty = 0;
  for (const query of fc.sample(queries, { seed: 5, numRuns: 150 })) {
    const matching = all.filter(
      (row) =>
        row.time >= NOW - RANGES[query.range ?? 'all'] &&
        outcomeOf(row) === (query.verdict ?? outcomeOf(row)) &&
        NAME_FILTERS.every((field) => row[field] === (query[field] ?? row[field])),
    );
    const counted = matching.filter((row) => row.event === 'tool.before' || outcomeOf(row) !== 'allowed');
    const listed = (query.events ? matching : counted).filter(({ id }) => id < Number(query.before ?? 9999)).reverse();
    const { rows, older, chart, rules, micros } = await look(query);

    expect(rows.map(({ id }) => id)).toEqual(listed.slice(0, 50).map(({ id }) => id));
    expect(older).toBe(listed[50] && listed[49]?.id);
    const buckets = chart.buckets.map(() => OUTCOMES.map(() => 0));
    for (const row of counted)
      ((buckets[Math.floor((row.time - chart.start) / chart.step)] as number[])[
        OUTCOMES.indexOf(outcomeOf(row))
      ] as number)++;
    expect(chart.buckets).toEqual(buckets);
    expect(chart.buckets.length).toBeLessThanOrEqual(61);
    const fired = (name: string | null) => counted.filter(({ rule }) => rule === name).length;
    const most = [...new Set(counted.flatMap(({ rule }) => rule ?? []))].map(fired).sort((one, other) => other - one);
    expect(rules.map(({ rule, count }) => [count, fired(rule)])).toEqual(
      most.slice(0, 6).map((count) => [count, count]),
    );
    const times = matching
      .filter(({ event }) => event === 'tool.before')
      .slice(-1000)
      .map((row) => row.micros)
      .sort((one, other) => one - other);
    expect([micros.before?.median, micros.before?.slowest]).toEqual([
      times[Math.ceil(times.length / 2) - 1],
      times.at(-1),
    ]);
    if (counted.length > 0) nonEmpty++;
  }
  expect(nonEmpty).toBeGreaterThan(50);
});

test('the newest rows are there at once, and the page says that the rest are to come', async () => {
  const folder = scratchFolder();
  writeSample(folder, 4000, () => NOW);
  const { record, look } = recordOf(folder);
  const first = summarize(await record.read(), { events: 'all' }, NOW);
  expect(first.rows[0]?.id).toBe(4000);
  expect(first.progress).toBeLessThan(1);
  expect((await look()).progress).toBeUndefined();
});

test('it follows a store that appears, grows, is pruned and is moved aside', async () => {
  const folder = scratchFolder();
  const { record, look } = recordOf(folder);
  const total = async () => sum((await look()).chart.buckets.flat());
  expect([(await look()).isEmpty, readdirSync(folder)]).toEqual([true, []]);

  const writer = new AuditWriter(folder);
  let written = 0;
  const write = (rows: number, time: number, agent: string) => {
    for (let row = 0; row < rows; row++, written++)
      writer.append({ event: 'tool.before', verdict: 'allowed', time, agent });
  };
  for (const rows of [1, 1, 200, 100, 3, 1100]) {
    write(rows, NOW - 9 * DAY_MS, 'old');
    expect(await total()).toBe(written);
  }
  write(30, NOW, 'new');
  expect((await record.read()).tally.choices().agent).toEqual(['new', 'old']);

  const retention = new Retention(folder);
  retention.keepFor(2);
  await retention.prune();
  expect(await total()).toBe(30);
  expect((await look()).rows.slice(0, 3).map(({ event }) => event)).toEqual([
    'reins.prune',
    'reins.retain',
    'tool.before',
  ]);
  expect((await record.read()).tally.choices().agent).toEqual(['new']);

  for (const name of readdirSync(folder)) renameSync(join(folder, name), join(folder, `old-${name}`));
  new AuditWriter(folder).append({ event: 'tool.before', verdict: 'blocked', time: NOW });
  expect((await look()).rows).toMatchObject([{ id: 1, verdict: 'blocked' }]);
});

test('an export has every matching row, and no name in its CSV can be taken for a formula', async () => {
  const folder = scratchFolder();
  writeSample(folder, 1500, () => NOW);
  const harmless = ['a,b', 'say "hi"', 'two\nlines', 'größe 名前', 'a-b=c', '<b>'];
  const formulas = ['=1+1', '+1', '-2', '@SUM(A1)', '\t=1', '\r=1', '  =1', '＝1', 'a;=1', '";=1', 'a\n=1', 'a;"=1'];
  const writer = new AuditWriter(folder);
  for (const tool of [...harmless, ...formulas])
    writer.append({ event: 'tool.before', verdict: 'allowed', agent: 'odd', tool });
  const { exported } = recordOf(folder);

  const lines = (await exported({ events: 'all' }, 'jsonl'))
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.map(({ id }) => id)).toEqual(Array.from({ length: 1518 }, (_, at) => at + 1));
  expect(lines.slice(1500).map(({ tool }) => tool)).toEqual([...harmless, ...formulas]);

  // Python's reader stands in for a spreadsheet, under each separator that one may assume.
  const input = await exported({ agent: 'odd' }, 'csv');
  const script = `import csv, io, json, sys
text = sys.stdin.buffer.read().decode('utf-8-sig')
print(json.dumps([list(csv.reader(io.StringIO(text, newline=''), delimiter=d)) for d in ',;\\t']))`;
  const tables: string[][][] = JSON.parse((await run(['python3', '-c', script], { cwd: folder, input })).stdout);
  const [heading = [], ...rows] = tables[0] ?? [];
  const tools = rows.map((row) => row[heading.indexOf('tool')]);
  expect(tools.slice(0, harmless.length)).toEqual(harmless);
  expect(tools.slice(harmless.length).map((tool) => tool?.replace("'", ''))).toEqual(formulas);
  expect(tables.flat(2).filter((cell) => /^\s*[=+\-@＝]/.test(cell))).toEqual([]);
});
