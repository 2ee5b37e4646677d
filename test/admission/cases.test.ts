// The cases are model-labelled.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { describeFault } from '../../src/fleet/admission/index.ts';
import { admitRequest } from '../../src/fleet/admission/offline/request.ts';
import { Setting } from '../../src/fleet/admission/setting.ts';
import { CANARY, changed } from './support.ts';

const cases = readFileSync(new URL('cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

it.each(cases)('$id', async ({ request, status, names, never }) => {
  const verdict = await admitRequest(request);
  const told = verdict.diagnostics.map(describeFault);
  expect(verdict.status).toBe(status);
  if (names) expect(`${told[0]?.path}\n${told[0]?.message}`).toContain(names);
  if (never) expect(JSON.stringify(told)).not.toContain(never);
  expect(told.filter(({ message }) => message.endsWith('…'))).toEqual([]);
});

it('judges any value in any place without failing, changing the request or echoing text', async () => {
  const text = fc.constantFrom(CANARY, `p/${CANARY}`, `\${${CANARY}}`, `\${X:-${CANARY}}`, `{{ vars.${CANARY} }}`);
  const value = fc.oneof(text, fc.array(text), fc.record({ primary: text, id: text }), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.asyncProperty(fc.constantFrom(...cases), fc.nat(), value, async (sample, pick, replacement) => {
    const places = [...new Setting(sample.request).walk()].slice(1);
    const request = changed(sample.request, { [`${places[pick % places.length]?.path.join('.')}`]: replacement });
    const before = structuredClone(request);
    const { diagnostics } = await admitRequest(request);
    expect(diagnostics.map(({ code }) => code)).not.toContain('driver_refused');
    expect(JSON.stringify(diagnostics)).not.toContain(CANARY);
    expect(request).toEqual(before);
  });
  await fc.assert(property, { seed: 6, numRuns: 400 });
});
