import { expect, test } from 'vitest';
import { guardOf, jsonCases } from './support.ts';

const { rules } = guardOf();

test('the default policy gives each labelled verdict', () => {
  const cases = jsonCases('policy.jsonl');
  expect(cases.length).toBeGreaterThan(200);
  expect(cases.filter(({ given, expected }) => rules(given).length > 0 !== (expected === 'block'))).toEqual([]);
});
