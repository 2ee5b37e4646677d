import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { readYaml } from '../../src/config/yaml/document.ts';
import { toJson } from '../../src/diagnostics/render.ts';
import { packageFile } from '../../src/process/installation.ts';
import { reins } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { CASES, load } from './documents.ts';

test.each(CASES)('$id', ({ text, valid, names = '' }) => {
  const { plan, diagnostics } = load(text);
  expect(plan !== undefined).toBe(valid);
  const reported = diagnostics.map(toJson);
  expect(reported.map(({ path, message }) => `${path} ${message}`).join('\n')).toContain(names);
  expect(reported.filter(({ file, line, column }) => !file || !line || !column)).toEqual([]);
});

test.each([[[]], [['--json']]])('no case has its value echoed by validate %j', async (flags) => {
  const cases = CASES.filter(({ never }) => never);
  const cwd = scratchFolder(Object.fromEntries(cases.map(({ id, text }) => [id, text])));
  const { stdout, stderr } = await reins(['validate', ...flags, ...cases.map(({ id }) => id)], { cwd });
  expect(cases.filter(({ id }) => !(stdout + stderr).includes(id))).toEqual([]);
  expect(cases.filter(({ never = '' }) => (stdout + stderr).includes(never))).toEqual([]);
});

test('the shipped JSON Schema agrees with the loader, but for rules that relate two fields', () => {
  const schema = JSON.parse(readFileSync(packageFile('dist/aw.schema.json'), 'utf8'));
  const accepts = new Ajv({ strictTuples: false }).compile(schema);
  const relation = /^(disabled_required|duplicate_step|unknown_provider|reserved_effect|guard_)/;
  const parsed = CASES.map((sample) => ({ ...sample, ...readYaml(Buffer.from(sample.text)) }));
  const comparable = parsed.filter(({ diagnostics }) => diagnostics.length === 0);
  expect(comparable.length).toBeGreaterThan(100);
  for (const { id, text, value } of comparable) {
    const hasRightShape = load(text).diagnostics.every(({ code }) => relation.test(code));
    expect(accepts(value), id).toBe(hasRightShape);
  }
});
