import { expect, test } from 'vitest';
import { readHcl } from '../../src/config/hcl/reading.ts';
import { plain } from './support.ts';

/** The value, or the code of the fault. */
function evaluate(written: string): unknown {
  const { reading, body } = readHcl(Buffer.from(`x = ${written}\n`), undefined);
  const expression = body?.attributes[0]?.value;
  const value = expression && reading.evaluate(expression, [], { env: { A: 'one', EMPTY: '' }, unset: 'error' });
  return value === undefined ? { fault: reading.diagnostics()[0]?.code } : plain(value);
}

test.each([
  ['2 + 3 * 4 - 10 / 4', 11.5],
  ['10 - 3 - 2', 5],
  ['-7 % 4', -3],
  ['"5" + 1', 6],
  ['1 < 2 == !false && 2 >= 3 || true', true],
  ['1 == "1"', false],
  ['[1, { a = 2 }] == [1, { a = 2 }]', true],
  ['{ a = 1 } != { a = 1, b = 2 }', true],
  ['true ? 1 : "a"', '1'],
  ['false ? 1 / 0 : true ? 2 : 3', 2],
  ['"${1}"', 1],
  ['"${1}${true} ${1e-7}"', '1true 0.0000001'],
  ['"$${a} %%{b} $ %"', '${a} %{b} $ %'],
  ['"a ${~ "b" ~} c"', 'abc'],
  ['"%{ for i, v in ["a", "b"] }${i}%{ if v == "a" }!%{ else }?%{ endif }%{ endfor }"', '0!1?'],
  ['<<-E\n    a\n\n      ${1}\n  E', 'a\n\n  1\n'],
  ['<<-E\n  a\n${1}\nE', '  a\n1\n'],
  ['[for k, v in { b = 1, a = 2 } : "${k}${v}"]', ['a2', 'b1']],
  ['{ for v in [1, 2, 3] : (v % 2) => v... if v > 0 }', { 0: [2], 1: [1, 3] }],
  ['{ for v in [null] : "a" => v }', { a: null }],
  ['[for v in [1] : [for v in [2] : v]]', [[2]]],
  ['{ a = [{ b = 1 }] }.a[0]["b"]', 1],
  ['[{ a = [1] }, { a = [2] }][*].a[0]', [1, 2]],
  ['[{ a = [1] }, { a = [2] }].*.a[0]', [1]],
  ['{ null = 1, true = 2, (1 + 2) = 3 }', { null: 1, true: 2, 3: 3 }],
  ['"${env("A")}${env("EMPTY")}${env(["A"]...)}"', 'oneone'],
])('%s', (written, value) => expect(evaluate(written)).toEqual(value));

test.each([
  ['<<E\nE\r\r', 'syntax'],
  ['var.a', 'no_variables'],
  ['upper("a")', 'unknown_function'],
  ['env()', 'wrong_arguments'],
  ['env("A", "b")', 'wrong_arguments'],
  ['env("B")', 'unset_variable'],
  ['env("constructor")', 'unset_variable'],
  ['1 / 0', 'not_finite'],
  ['1e999', 'not_finite'],
  ['"a" + 1', 'wrong_type'],
  ['"a${null}"', 'wrong_type'],
  ['"id ${12345678901234567890}"', 'wrong_type'],
  ['true ? 1 : [1]', 'wrong_type'],
  ['[1][1]', 'no_such_item'],
  ['[1].length', 'no_such_item'],
  ['{ a = 1, "a" = 2 }', 'duplicate_key'],
  ['{ for v in [1, 2] : "a" => v }', 'duplicate_key'],
  ['"\\ud800"', 'syntax'],
])('%s is refused', (written, fault) => expect(evaluate(written)).toEqual({ fault }));

test.each(['(', '[', '{a=', '-', '!', '"${', 'f(', 'a?b:', 'a[', '[for a in '])(
  'endless %s is refused as too deep',
  (opening) => expect(evaluate(opening.repeat(100_000))).toEqual({ fault: 'too_deep' }),
);

test('other kinds of depth are bounded too', () => {
  expect(evaluate(`a${'[*]'.repeat(100_000)}`)).toEqual({ fault: 'too_deep' });
  expect(evaluate(`"${'%{ if a }'.repeat(100_000)}"`)).toEqual({ fault: 'too_deep' });
  expect(evaluate(`1\n${'a {\n'.repeat(100_000)}`)).toEqual({ fault: 'too_deep' });
});

test('long expressions are not deep ones', () => {
  expect(evaluate(`0${' + 1'.repeat(100_000)}`)).toBe(100_000);
  expect(evaluate(`[1]${'.*[0]'.repeat(50_000)}`)).toBe(1);
});

test.each([
  ['loops', (inner: string) => `[for v in [1, 2, 3, 4] : ${inner}]`, '1'],
  ['text', (inner: string) => `[for v in ["\${v}\${v}\${v}"] : ${inner}]`, 'v'],
  ['shared lists', (inner: string) => `[for v in [[v, v, v]] : ${inner}]`, 'v == v'],
])('%s that multiply are refused', (_name, wrap, core) => {
  const nested = Array.from({ length: 30 }).reduce(wrap, core);
  expect(evaluate(`[for v in ["a"] : ${nested}]`)).toEqual({ fault: 'too_costly' });
});
