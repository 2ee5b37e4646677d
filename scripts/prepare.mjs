// Brings a clone up to date: installs the locked packages and builds, each only when its inputs have changed.
// It imports nothing from node_modules, because on a fresh clone there is none.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (folder) => [folder, ...readdirSync(join(root, folder), { recursive: true }).map((n) => join(folder, n))];

// Progress goes to stderr, so that `npm start -s -- VERB --json` prints only JSON.
const run = (program, args) => execFileSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] });

if (
  !changedAt('node_modules/esbuild') ||
  changedAt('package-lock.json') > changedAt('node_modules/.package-lock.json')
) {
  // `npm install -g` passes its own settings down, which would send this install to the global folder.
  const local = ['--global=false', '--location=project', `--prefix=${root}`, '--dry-run=false'];
  run('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', ...local]);
}

const inputs = [...tree('src'), ...tree('scripts'), 'package.json', 'package-lock.json'];
const builtAt = changedAt('dist/NOTICES.txt');
if (inputs.some((input) => changedAt(input) > builtAt)) run(process.execPath, ['scripts/build.mjs']);
