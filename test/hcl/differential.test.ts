// The parser against HashiCorp's, on seeded typos. TYPOS=50000 tries more.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHcl } from '../../src/config/hcl/reading.ts';
import { run } from '../support/command.ts';
import { CASES, plain } from './support.ts';

interface Verdict {
  readonly value?: Record<string, unknown>;
  readonly message?: string;
  readonly line?: number;
}

const COUNT = Number(process.env.TYPOS ?? 1500);
const TIMEOUT_MS = 100_000 + 20 * COUNT;
const EVERY_FORM = readFileSync(new URL('every-form.hcl', import.meta.url), 'utf8');
const SLIPS = [
  ...'{}[]()"\'\\$%~#/*=:,.?<>!&|-+;_ \t\n\n1ea',
  '',
  '',
  '',
  '\r\n',
  '${',
  '%{',
  '...',
  'for ',
  'é',
  '\u00A0',
];

async function askOracle(texts: readonly string[]): Promise<Verdict[]> {
  const program = fileURLToPath(new URL('oracle.mjs', import.meta.url));
  const { stdout } = await run([process.execPath, program], { cwd: '.', input: JSON.stringify(texts) });
  return JSON.parse(stdout);
}

const typo = fc
  .tuple(
    fc.oneof(fc.constant(EVERY_FORM), fc.constantFrom(...CASES.filter(({ valid }) => valid).map(({ text }) => text))),
    fc.noBias(fc.nat(100_000)),
    fc.noBias(fc.nat(1)),
    fc.noBias(fc.constantFrom(...SLIPS)),
  )
  .map(([text, place, removed, slip]) => {
    const characters = [...text];
    return characters.toSpliced(place % characters.length, removed, slip).join('');
  });

test(
  'gives the same verdict on typos, and nearly always the same line',
  async () => {
    const texts = [EVERY_FORM, ...CASES.map(({ text }) => text), ...fc.sample(typo, { seed: 1, numRuns: COUNT })];
    const verdicts = await askOracle(texts);
    const results = texts.map((text, index) => {
      const [ours] = readHcl(Buffer.from(text), 'x.hcl').reading.diagnostics();
      return { text, ours, theirs: verdicts[index] };
    });
    // It also converts to JSON, which can fail on sound syntax.
    const parsed = results.filter(({ theirs }) => !theirs?.message?.includes('convert'));
    const refused = parsed.filter(({ ours }) => ours);
    // Where a bracket or a heredoc is left open, ours points at it, and theirs at the end of the file.
    const elsewhere = refused.filter(({ ours, theirs }) => ours?.range?.start.line !== theirs?.line);
    expect(parsed.filter(({ ours, theirs }) => Boolean(ours) !== Boolean(theirs?.message))).toEqual([]);
    expect(refused.length).toBeGreaterThan(COUNT / 4);
    expect(parsed.length - refused.length).toBeGreaterThan(COUNT / 4);
    expect(elsewhere.length / refused.length).toBeLessThan(0.04);
  },
  TIMEOUT_MS,
);

const joined = (...parts: string[]) => fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((all) => all.join(''));
const TEXT = [
  'a',
  ' ',
  '  ',
  '\t',
  '$',
  '%',
  '$$',
  '{',
  '}',
  '~',
  'e\u0301',
  '🚦',
  '#',
  '\\n',
  '\\\\',
  '\\"',
  '\\u0041',
];
const lines = fc.array(joined(...TEXT, 'EOT', '"'), { maxLength: 4 });
const literal = fc.oneof(
  joined(...TEXT).map((text) => `"${text}"`),
  fc
    .tuple(fc.constantFrom('', '-'), lines, fc.constantFrom('\n', '\r\n'))
    .map(([dash, body, end]) => [`<<${dash}EOT`, ...body, ' EOT'].join(end)),
  // The oracle writes out every digit, so exponents stay small.
  fc.tuple(joined('1', '0', '.'), fc.constantFrom('', 'e1', 'E-2', 'e+3')).map((parts) => `1${parts.join('')}`),
);

test(
  'reads the same value from strings, heredocs and numbers',
  async () => {
    const texts = fc.sample(literal, { seed: 2, numRuns: COUNT }).map((written) => `x = ${written}\n`);
    const verdicts = await askOracle(texts);
    const pairs = texts.flatMap((text, index) => {
      const { reading, body } = readHcl(Buffer.from(text), 'x.hcl');
      const expression = body?.attributes[0]?.value;
      const value = expression?.type === 'literal' ? reading.evaluate(expression, []) : undefined;
      // Its JSON is a template again, in which these are escaped anew.
      if (value === undefined || /[$%]\{/.test(String(value))) return [];
      return { text, ours: plain(value), theirs: verdicts[index]?.value?.x };
    });
    expect(pairs.length).toBeGreaterThan(COUNT / 2);
    expect(pairs.filter(({ ours, theirs }) => ours !== theirs)).toEqual([]);
  },
  TIMEOUT_MS,
);
