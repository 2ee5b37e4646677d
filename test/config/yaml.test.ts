import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { MOST_BYTES } from '../../src/config/source.ts';
import { readYaml } from '../../src/config/yaml/document.ts';
import { VALID } from './documents.ts';

const read = (text: string | Uint8Array) => readYaml(Buffer.from(text));
const codesOf = (text: string | Uint8Array) => read(text).diagnostics.map(({ code }) => code);

test.each([
  ['a: [yes, off, 2024-01-01, 1_000, 0o17, ~]', { a: ['yes', 'off', '2024-01-01', '1_000', 15, null] }],
  [
    'a: !!map {b: !!str 1, c: !!int "2", d: ! 3, e: !<tag:yaml.org,2002:str> 4}',
    { a: { b: '1', c: 2, d: '3', e: '4' } },
  ],
  ['{"<<": 1, "1": <<}', { '<<': 1, 1: '<<' }],
  ['a: &x 1\nb: *x\nc: &x 2\nd: *x', { a: 1, b: 1, c: 2, d: 2 }],
  ['a: &x [&x 1]\nb: *x', { a: [1], b: 1 }],
  ['&k a: 1\nb: {*k : 2}', { a: 1, b: { a: 2 } }],
  ['a:\n  b: [\n    1,\n  ]\nc: {\n  "d": 2 # note\n}\ne: |\n  x\n  }\n', { a: { b: [1] }, c: { d: 2 }, e: 'x\n}\n' }],
  ['a: |\r\n  x\r\n  y\r\nb: 1\r', { a: 'x\ny\n', b: 1 }],
  ['\t{\n\t"a"\n\t:\t"\\ud83d\\ude00\\/"\n}', { a: '😀/' }],
])('%j is read', (text, value) => {
  expect(read(text)).toMatchObject({ value, diagnostics: [] });
});

test.each([
  ['a: 1e999', 'non_finite_number'],
  [`a: 1${'0'.repeat(400)}`, 'non_finite_number'],
  ['a: !!binary aGk=', 'custom_tag'],
  ['a: !!set {b}', 'custom_tag'],
  ['%TAG !! tag:example.com,2000:\n---\na: !!str b', 'custom_tag'],
  ['a: !!int b', 'wrong_tag'],
  ['a: "\\ud800"', 'not_unicode'],
  ['~: 1', 'non_string_key'],
  ['a: &n 1\n*n : 2', 'non_string_key'],
  ['a: 1\n"a": 2', 'duplicate_key'],
  ['a: 1\n---\n', 'multiple_documents'],
  ['a: 1\n...\nb: 2', 'multiple_documents'],
  ['# only a comment\n', 'empty_document'],
  ['---\n', 'empty_document'],
  ['a:\n\tb: 1', 'syntax'],
  ['a: [1\nb: 2', 'syntax'],
])('%j is refused', (text, code) => {
  expect(codesOf(text)).toEqual([code]);
});

test.each([
  ['```yaml\na: 1\n```\n', 'code fence', 1],
  ['a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n', 'merge conflict', 2],
  ['{\n  // note\n  "a": 1\n}', 'start with #', 2],
  ['a:\u00a01\nb: 2\n', 'no-break', 1],
  ['a:\n  b: 1\n\tc: 2\n', 'tab', 3],
  ['a: "C:\\Users"\n', 'backslash', 1],
])('the syntax fault in %j names its cause', (text, cause, line) => {
  expect(read(text).diagnostics).toMatchObject([
    { message: expect.stringContaining(cause), range: { start: { line } } },
  ]);
});

test('a wrong encoding is named as the cause', () => {
  const utf16 = Buffer.from(VALID, 'utf16le');
  for (const bytes of [utf16, Buffer.from(utf16).swap16(), Buffer.from(`\uFEFF${VALID}`, 'utf16le')]) {
    expect(read(bytes).diagnostics).toMatchObject([{ code: 'not_utf8', message: expect.stringContaining('UTF-16') }]);
  }
  expect(read(Buffer.from('a: 1\nb: café', 'latin1')).diagnostics).toMatchObject([
    { code: 'not_utf8', range: { start: { line: 2, column: 7 } } },
  ]);
});

test('size is limited to the byte, before and after expansion', () => {
  expect(codesOf('a: 1\n#'.padEnd(MOST_BYTES, '.'))).toEqual([]);
  expect(codesOf('a: 1\n#'.padEnd(MOST_BYTES + 1, '.'))).toEqual(['file_too_large']);
  const expanding = (padding: number) =>
    `a: &a [${'é'.repeat(2 ** 19)}, 1]\nb: [*a, *a, {}]\nc: ${'x'.repeat(padding)}`;
  const room = MOST_BYTES - Buffer.byteLength(JSON.stringify(read(expanding(1)).value));
  expect(codesOf(expanding(1 + room))).toEqual([]);
  expect(codesOf(expanding(2 + room))).toEqual(['expands_too_large']);
});

test('an alias bomb and endless nesting are refused', () => {
  const levels = Array.from({ length: 25 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}]`);
  expect(codesOf(['k0: &k0 []', ...levels].join('\n'))).toEqual(['expands_too_large']);
  for (const opening of ['[', '{a: ', '- ', '? ']) expect(codesOf(opening.repeat(1_000_000))).toEqual(['too_deep']);
});

test('32 levels pass and 33 do not, in block style too', () => {
  expect(codesOf(`${'- '.repeat(32)}x`)).toEqual([]);
  expect(codesOf(`${'- '.repeat(33)}x`)).toEqual(['too_deep']);
});

test('any JSON value is read back from JSON, and from the YAML that another library writes', () => {
  const isSafe = (value: unknown) => !/\d{16}|e\+/.test(JSON.stringify(value));
  const values = fc.jsonValue({ maxDepth: 5 }).filter(isSafe);
  fc.assert(
    fc.property(values, (sample) => {
      const json = JSON.stringify({ sample }, null, 1);
      for (const text of [json, stringify(JSON.parse(json)).replace(/^(\s*(- )*)<<:/gm, '$1"<<":')]) {
        const { value, diagnostics } = read(text);
        expect(diagnostics).toEqual([]);
        expect(JSON.stringify(value, null, 1)).toBe(json);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
