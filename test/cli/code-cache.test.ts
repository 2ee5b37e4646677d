import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';

const NOBODY = 65_534;

/** As much of an installation as `--help` needs. */
function installation() {
  const [root, home] = [scratchFolder(), scratchFolder()];
  cpSync(packageFile('package.json'), join(root, 'package.json'));
  const filter = (file: string) => /\/(lib|package\.json|(reins|main|diagnostic|chunk-\w+)\.js)$/.test(file);
  cpSync(packageFile('dist/lib'), join(root, 'dist/lib'), { recursive: true, filter });
  const help = () =>
    run([process.execPath, join(root, 'dist/lib/reins.js'), '--help'], { cwd: home, env: { HOME: home } });
  return { root, home, help };
}

const entriesOf = (folder: string) => readdirSync(folder).map((name) => join(folder, name));
const HELP = { status: 0, stdout: expect.stringContaining('One policy for every AI agent'), stderr: '' };

test('bytecode is kept for the owner alone, and a damaged entry is passed over and made again', async () => {
  const { root, home, help } = installation();
  const folder = join(root, '.code-cache');
  expect(await help()).toMatchObject(HELP);
  expect(readdirSync(home)).toEqual([]);
  for (const path of [folder, ...entriesOf(folder)]) expect(statSync(path).mode & 0o077).toBe(0);

  const [entry = ''] = entriesOf(folder).filter((file) => file.includes('/main.js.'));
  for (const damage of [(bytes: Buffer) => bytes.fill(0xff, 200), (bytes: Buffer) => bytes.subarray(0, 2)]) {
    const damaged = damage(readFileSync(entry));
    writeFileSync(entry, damaged);
    expect(await help()).toMatchObject(HELP);
    expect(readFileSync(entry).equals(damaged)).toBe(false);
  }
});

test('changed code runs at once, even at the same length, which is all that V8 compares', async () => {
  const { root, help } = installation();
  await help();
  const main = join(root, 'dist/lib/main.js');
  writeFileSync(main, readFileSync(main, 'utf8').replace('One policy', 'Two policy'));
  expect((await help()).stdout).toContain('Two policy for every AI agent');
});

test('an installation that the user cannot write to uses the state folder, if there is one and it is private', async () => {
  const { root, home, help } = installation();
  if (process.getuid?.() === 0) chownSync(root, NOBODY, NOBODY);
  chmodSync(root, 0o555);
  onTestFinished(() => chmodSync(root, 0o700));
  const state = join(home, '.local/state/reins');
  expect(await help()).toMatchObject(HELP);
  expect(readdirSync(home)).toEqual([]);

  mkdirSync(state, { recursive: true });
  chmodSync(state, 0o777);
  expect(await help()).toMatchObject(HELP);
  expect(readdirSync(state)).toEqual([]);

  chmodSync(state, 0o700);
  expect(await help()).toMatchObject(HELP);
  expect(entriesOf(join(state, 'code-cache'))).not.toEqual([]);
  expect(await help()).toMatchObject(HELP);
  expect(existsSync(join(root, '.code-cache'))).toBe(false);
});
