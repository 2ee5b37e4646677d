import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { resolvePolicy } from '../../src/cli/policy.ts';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { changed, VALID } from './documents.ts';
import { homeWith } from './project.ts';
import { onTerminal } from './terminal.ts';

const TSX = packageFile('node_modules/tsx/dist/loader.mjs');
const ASK = [process.execPath, '--import', TSX, fileURLToPath(new URL('ask.ts', import.meta.url))];

describe('ask', () => {
  test.each([
    ['y\n', true],
    ['\n', false],
    ['\u0004', false],
  ])('shows the file on a terminal, where the answer %j gives %s', async (answer, approved) => {
    const { at, env, isTrusted } = homeWith({ 'app/aw.yaml': `${VALID}# \u001b[2J\u202e\n` });
    const { output } = await onTerminal(ASK, { cwd: at('app'), env }, () => answer);
    expect(output).toContain('+  name: shop');
    expect(output).toContain('+# \\u{1b}[2J\\u{202e}');
    expect(output).toContain(approved ? 'using project' : 'refused');
    expect(isTrusted()).toBe(approved);
  });

  test('approves what was shown, not what is there by the time of the answer', async () => {
    const { at, env, write, isTrusted } = homeWith({ 'app/aw.yaml': VALID, 'app/gate.py': 'shown' });
    await onTerminal(ASK, { cwd: at('app'), env }, () => {
      write({ 'app/gate.py': 'swapped' });
      return 'yes\n';
    });
    expect(isTrusted()).toBe(false);
    write({ 'app/gate.py': 'shown' });
    expect(isTrusted()).toBe(true);
  });

  test('takes no answer from a pipe, and shows no value there', async () => {
    const { at, env } = homeWith({ 'app/aw.yaml': VALID });
    const { stdout, stderr } = await run(ASK, { cwd: at('app'), env, input: 'y\n' });
    expect(stdout).toMatch(/^refused: .*`reins trust`/);
    expect(stdout + stderr).not.toContain('shop');
  });
});

test('an invalid file gets its diagnostics instead of a question', async () => {
  const { at, env } = homeWith({ 'app/aw.yaml': changed({ '800': '0' }) });
  await expect(resolvePolicy({ directory: at('app'), env, whenUntrusted: 'refuse' })).rejects.toMatchObject({
    diagnostics: [{ code: 'too_small', file: at('app/aw.yaml') }],
  });
});

test('keep_last gives the last trusted version, then the next policy, and says so', async () => {
  const own = changed({ ', gate.py': '' });
  const { at, env, write, trust } = homeWith({ 'app/aw.yaml': VALID, 'app/gate.py': '', '.config/reins/aw.yaml': own });
  const keepLast = () => resolvePolicy({ directory: at('app/src'), env, whenUntrusted: 'keep_last' });
  const saying = (text: string) => expect.stringMatching(new RegExp(`^[^\\n]*${text}[^\\n]*reins trust\`\\.$`));
  expect(await keepLast()).toMatchObject({ origin: 'default', notice: saying('not trusted yet; using the default') });
  trust();
  trust('.config/reins/aw.yaml');
  const project = { file: at('app/aw.yaml'), bytes: Buffer.from(VALID), scripts: [at('app/gate.py')] };
  expect(await keepLast()).toMatchObject({ ...project, notice: undefined });
  write({ 'app/aw.yaml': '[broken' });
  expect(await keepLast()).toMatchObject({ ...project, notice: saying('the last trusted version') });
  write({ 'app/src/aw.yaml': VALID });
  expect(await keepLast()).toMatchObject({ ...project, notice: saying('src/aw.yaml is not trusted yet') });
  write({ 'app/gate.py': 'other' });
  expect(await keepLast()).toMatchObject({ origin: 'user', bytes: Buffer.from(own), notice: saying('reins/aw.yaml') });
});
