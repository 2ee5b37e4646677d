// Damaged files never crash a reader, and no diagnostic repeats what was in them. REINS_FUZZ_RUNS tries more.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadAgentFile } from '../../src/config/agent/load.ts';
import type { Diagnostic } from '../../src/diagnostics/diagnostic.ts';
import { maskedExcerpt } from '../../src/diagnostics/excerpt.ts';
import { LINE_BREAK } from '../../src/diagnostics/position.ts';
import { BUILTIN_SCHEMAS } from '../../src/kernel/builtins/schemas.ts';
import { CASES } from '../hcl/support.ts';
import { scratchFolder } from '../support/scratch.ts';
import { FORMATS, readAs, sampleText } from './formats.ts';

const RUNS = Number(process.env.REINS_FUZZ_RUNS ?? 1500);
const LONG = { timeout: 3_600_000 };
const CANARY = 'sk-7Qx9c4N4ry2Zp8Lw5Vd3Hb6Tf1';
const MARKS = [...'{}[]()"\'\\$%#/*&!=:,.?<>|-~@ \t\n\r\0é', '\n  ', '${', '%{', '<<E\n', '__proto__', '1e999', 'null'];

/** Replaces a few of the text's words and marks with others. `newWords` are also put in beside them. */
function damaged(texts: readonly string[], newWords: readonly string[]) {
  const pieces = texts.map((text) => text.match(/[\w./-]+|\s+|./gs) ?? []);
  const piece = fc.oneof(
    fc.constantFrom(...newWords),
    fc.constantFrom(...MARKS),
    fc.constantFrom(...new Set(pieces.flat())),
  );
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.nat(2), fc.array(piece, { maxLength: 3 }));
  return fc
    .tuple(fc.constantFrom(...pieces), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([start, edits]) =>
      edits
        .reduce((all, [at, count, added]) => all.toSpliced(at % (all.length || 1), count, ...added), [...start])
        .join(''),
    );
}

/** All that could be printed of them, the outline of each line included. */
function printed(faults: readonly Diagnostic[], text: string): string {
  const lines = text.split(LINE_BREAK);
  const excerptOf = ({ range, path = [] }: Diagnostic) =>
    range && maskedExcerpt(lines[range.start.line - 1] ?? '', range, path).text;
  return JSON.stringify(faults.map((fault) => [fault, excerptOf(fault)]));
}

test.each(FORMATS)('$sample, damaged around a secret', LONG, async (format) => {
  const folder = scratchFolder();
  const secrets = [CANARY, `"${CANARY}"`, ` ${CANARY} `];
  const property = fc.asyncProperty(damaged([sampleText(format.sample)], secrets), async (text) => {
    expect(printed((await readAs(format, folder, text)).faults, text)).not.toContain(CANARY.slice(3));
  });
  await fc.assert(property, { seed: 9, numRuns: RUNS / 5 });
});

test('any HCL gives an agent or a fault', LONG, () => {
  const everyForm = readFileSync(new URL('../hcl/every-form.hcl', import.meta.url), 'utf8');
  const inProvider = sampleText('agent.hcl').replace('provider "llm" {', `provider "llm" {\n${everyForm}`);
  const texts = [everyForm, inProvider, ...CASES.map(({ text }) => text)];
  const property = fc.property(damaged(texts, ['for ', ' if ', '...', 'env("KEY")', '[*]', '~}']), (text) => {
    const { agent, diagnostics } = loadAgentFile(Buffer.from(text), {
      env: { KEY: CANARY },
      builtinSchemas: BUILTIN_SCHEMAS,
    });
    expect(agent === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    expect(printed(diagnostics, text)).not.toContain(CANARY.slice(3));
  });
  fc.assert(property, { seed: 9, numRuns: RUNS });
});
