import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { formatPath } from '../../src/diagnostics/render.ts';
import { checkSchema, MOST_FAULTS } from '../../src/diagnostics/schema.ts';
import { nearestName } from '../../src/diagnostics/suggest.ts';

const schema = z.strictObject({
  mode: z.enum(['enforce', 'watch']),
  name: z.optional(z.string()),
  paths: z.optional(z.union([z.string(), z.array(z.string())])),
  labels: z.optional(z.record(z.string(), z.number())),
});
const faultsOf = (value: unknown) =>
  checkSchema(schema, value).map(({ code, path, message }) => `${code} ${formatPath(path ?? [])}: ${message}`);

test.each([
  ['timeout', 'timeout_ms'],
  ['timeoutMs', 'timeout_ms'],
  ['stpes', 'steps'],
  ['colour', undefined],
  ['x', undefined],
  ['', undefined],
])('the name nearest to "%s" is %s', (given, nearest) => {
  expect(nearestName(given, ['id', 'steps', 'timeout_ms'])).toBe(nearest);
});

test('lists every fault, with what is accepted and the near name', () => {
  expect(faultsOf({ mode: 'wacth', name: 5, pahts: [], paths: ['a', 1], lables: {} })).toEqual([
    'invalid_value mode: It must be one of: enforce, watch. Did you mean watch?',
    'wrong_type name: It must be a string, not a number. Put it in quotes.',
    'wrong_type paths[1]: It must be a string, not a number. Put it in quotes.',
    'unknown_field pahts: This field is not known. Accepted here: mode, name, paths, labels.',
    'unknown_field lables: This field is not known. Did you mean labels? Accepted here: mode, name, paths, labels.',
  ]);
  expect(faultsOf({ paths: 1 })).toEqual([
    'missing_field mode: This field is required. It must be one of: enforce, watch.',
    'invalid_value paths: It must be a string or a list.',
  ]);
});

test('a key that may be a stray value is named by its position', () => {
  const faults = faultsOf({ mode: 'watch', labels: { 'token:abc': null }, ghp_x7Kq2mZ9: 1, swordfish: null });
  expect(faults.map((fault) => fault.split(':')[0])).toEqual([
    'wrong_type labels.<key 1>',
    'unknown_field <key 3>',
    'unknown_field <key 4>',
  ]);
});

test.each([2 * MOST_FAULTS, 300_000])('%i faults are cut short', (count) => {
  const faults = checkSchema(schema, { mode: 'watch', paths: Array(count).fill(1) });
  expect(faults.length).toBeLessThanOrEqual(MOST_FAULTS + 1);
  expect(faults.at(-1)?.code).toBe('too_many_faults');
});
