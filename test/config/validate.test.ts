import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { report } from '../../src/cli/report.ts';
import { MOST_BYTES } from '../../src/config/source.ts';
import { REINS, reins, run } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { changed, load, VALID, withConfig } from './documents.ts';
import { onTerminal } from './terminal.ts';

const FAULTY = changed({
  'name: shop': 'name: my shop # note',
  timeout_ms: 'timeout',
  'provider: gate': 'provider: gaet',
});

test('shows each fault with the outline of its line', async () => {
  const cwd = scratchFolder({ 'aw.yaml': FAULTY, 'good.yaml': VALID });
  expect(await reins(['validate', 'aw.yaml', 'good.yaml'], { cwd })).toMatchObject({
    status: 1,
    stdout: 'good.yaml is valid.\n',
    stderr: `aw.yaml:4:9: error: metadata.name: A name has 1 to 128 ASCII letters, digits, ".", "_" or "-".
      4 |   name: •••
        |         ^^^
aw.yaml:14:5: error: spec.providers.gate.timeout_ms: This field is required. It must be a whole number from 1 to 4294967295, without quotes or a unit.
     14 |     gate:
        |     ^^^^
aw.yaml:17:7: error: spec.providers.gate.timeout: This field is not known. Did you mean timeout_ms? Accepted here: protocol, transport, timeout_ms, max_output_bytes, config.
     17 |       timeout: •••
        |       ^^^^^^^
aw.yaml:24:31: error: spec.events.tool.before.steps[0].provider: It must be a key of spec.providers. Did you mean gate?
     24 |         - ••• provider: •••
        |                         ^^^
`,
  });
});

test('names what is wrong with a file that cannot be read, and goes on', async () => {
  const cwd = scratchFolder({ 'folder/file': '', 'large.yaml': '#'.repeat(MOST_BYTES + 1), 'aw.yaml': VALID });
  const files = ['missing.yaml', 'folder', 'large.yaml', '/dev/zero', 'aw.yaml'];
  const { status, stdout } = await reins(['validate', '--json', ...files], { cwd });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { file: 'missing.yaml', code: 'file_missing' },
    { file: 'folder', code: 'not_a_file' },
    { file: 'large.yaml', code: 'file_too_large' },
    { file: '/dev/zero', code: 'file_too_large' },
  ]);
});

test("checks the guard's config, conditions included", async () => {
  const rules = '[{id: good, when: \'tool == "bash"\'}, {id: bad, when: "tool =="}]';
  const policy = changed({ 'python3, gate.py': 'reins, provider, guard' }, withConfig(`{rules: ${rules}}`));
  const { stdout } = await reins(['validate', '--json', 'aw.yaml'], { cwd: scratchFolder({ 'aw.yaml': policy }) });
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { code: 'invalid_condition', path: 'spec.providers.gate.config.rules[1].when', line: 19 },
  ]);
});

test('reads a pipe', async () => {
  const cwd = scratchFolder({ 'aw.yaml': VALID });
  const piped = await run(['sh', '-c', 'cat aw.yaml | "$@" validate --json /dev/stdin', 'sh', ...REINS], { cwd });
  expect(piped).toMatchObject({ status: 0, stdout: '{"ok":true,"diagnostics":[]}\n' });
});

test('colours a terminal, unless NO_COLOR is set', async () => {
  const cwd = scratchFolder({ 'aw.yaml': FAULTY });
  const shown = async (env: Record<string, string>) =>
    (await onTerminal([...REINS, 'validate', 'aw.yaml'], { cwd, env: { TERM: 'xterm-256color', ...env } })).output;
  expect(await shown({})).toContain('\u001b[31merror');
  expect(await shown({ NO_COLOR: '1' })).toContain('aw.yaml:4:9: error');
});

test('no damage to a document makes the report throw or show a secret', () => {
  const secret = 'Zq7d9Xk2';
  const text = withConfig(`\n        token: ${secret}\n        list: ["${secret}", {url: '${secret}'}] # ${secret}`);
  const pieces = [...':-{}[]"\'!&*#|>?,%\n\t ', ': ', '', secret, `${secret}: `, ` !${secret}!a `, ` *${secret} `];
  const edit = fc.tuple(fc.nat(text.length), fc.nat(3), fc.constantFrom(...pieces));
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const damaged = edits.reduce((now, [at, cut, piece]) => now.slice(0, at) + piece + now.slice(at + cut), text);
      printed.mockClear();
      report(load(damaged).diagnostics, { sources: new Map([['aw.yaml', Buffer.from(damaged)]]) });
      expect(printed.mock.calls.join()).not.toContain(secret);
    }),
    { seed: 2, numRuns: 1500 },
  );
});
