import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toJson } from '../../src/diagnostics/render.ts';
import { reins } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { block, brief, CASES, declare, load } from './support.ts';

test.each(CASES)('$id', ({ text, env = {}, valid, names = '' }) => {
  const { agent, diagnostics } = load(text, { env });
  expect(agent !== undefined).toBe(valid);
  const reported = diagnostics.map(toJson);
  expect(reported.map(({ path, message }) => `${path} ${message}`).join('\n')).toContain(names);
  expect(reported.filter(({ file, line, column }) => !file || !line || !column)).toEqual([]);
});

test.each([
  ['a byte order mark', (text: string) => `\uFEFF${text}`],
  ['CRLF', (text: string) => text.replace(/\r?\n/g, '\r\n')],
  ['tabs', (text: string) => text.replace(/^ +/gm, '\t')],
  ['blank lines', (text: string) => `\n\n${text}\n \n`],
])('%s changes no verdict', (_name, save) => {
  const verdicts = (change: typeof save) =>
    CASES.map(({ text, env = {} }) => brief(load(change(text), { env }).diagnostics));
  expect(verdicts(save)).toEqual(verdicts((text) => text));
});

test('any cut and splice of the cases gives an agent or a fault with a place, and never throws', () => {
  const piece = fc
    .tuple(fc.constantFrom(...CASES), fc.nat(30), fc.nat(30))
    .map(([{ text }, from, count]) => text.split('\n').slice(from, from + count));
  const swap = fc.constantFrom('null', '[]', '{}', '1', '""', 'true', '[[1]]', '{ a = null }', 'env("A")', 'x');
  const spliced = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.flat().join('\n'));
  const retyped = fc.tuple(fc.constantFrom(...CASES), fc.nat(12), swap).map(([{ text }, place, value]) => {
    let seen = 0;
    return text.replace(/(?<== )[^{\n]+$/gm, (old) => (seen++ === place ? value : old));
  });
  const property = fc.property(fc.oneof(spliced, retyped), (text) => {
    const { agent, diagnostics } = load(text);
    expect(agent === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    expect(diagnostics.filter(({ range }) => !range)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

const SECRET = 'sk-Zq81xKv0pLm3Rt7Wb';
const builtin = (...items: string[]) =>
  `${block('required_providers', 'llm = { source = "builtin/anthropic" }')}${block('provider "llm"', ...items)}`;
const key = 'api_key = env("KEY")';
const MISPLACED = [
  builtin(`api_key = "${SECRET}"`),
  builtin(`api_key = ${SECRET}`),
  builtin(`api_key = '${SECRET}'`),
  builtin(`api_key = "${SECRET}`),
  builtin(`api_key "${SECRET}"`),
  builtin(`api_key = env("${SECRET}")`),
  builtin(`api_key = <<EOT\n${SECRET}`),
  builtin(SECRET),
  builtin(key, `headers = { "${SECRET}" = 1 }`),
  builtin(key, 'context_window = env("KEY")'),
  builtin(key, 'base_url = env(env("KEY"))'),
  builtin(key, 'base_url = { (env("KEY")) = 1 }.a'),
  builtin(key, block('environment', 'A = [env("KEY")]')),
  declare('a') + block('agent_profile "a"', `tools = ["${SECRET}"]`),
  block('policy "a"', `match = { "${SECRET}" = "a" }`, `action = "${SECRET}"`),
  block('required_providers', `a = { source = "https://${SECRET}@github.com/a/b", version = "${SECRET}" }`),
];

test.each([[[]], [['--json']]])('validate %j names each faulty file and echoes no secret', async (flags) => {
  const files = Object.fromEntries(MISPLACED.map((text, index) => [`${index}.hcl`, text]));
  const args = ['validate', ...flags, ...Object.keys(files)];
  const { status, stdout, stderr } = await reins(args, { cwd: scratchFolder(files), env: { KEY: SECRET } });
  expect(status).toBe(1);
  expect(MISPLACED.filter((text) => load(text, { env: { KEY: SECRET } }).diagnostics.length === 0)).toEqual([]);
  expect(Object.keys(files).filter((file) => !(stdout + stderr).includes(file))).toEqual([]);
  expect(stdout + stderr).not.toContain(SECRET.slice(3, 12));
});

test('validate knows the format by its extension, in either case', async () => {
  const cwd = scratchFolder({ 'agent.hcl': 'settings {}', 'OTHER.HCL': 'settings {}' });
  const { status, stdout } = await reins(['validate', 'agent.hcl', 'OTHER.HCL'], { cwd });
  expect([status, stdout]).toEqual([0, 'agent.hcl is valid.\nOTHER.HCL is valid.\n']);
});
