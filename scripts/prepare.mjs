// Brings a clone up to date: installs the locked packages and builds, each only when its inputs have changed.
// It imports nothing from node_modules, because on a fresh clone there is none.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const tree = (folder) => [folder, ...readdirSync(join(root, folder), { recursive: true }).map((n) => join(folder, n))];

// Progress goes to stderr, so that `npm start -s -- VERB --json` prints only JSON.
const run = (program, args) => execFileSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] });

function installLocked(folder, ...flags) {
  // `npm install -g` passes its own settings down, which would send this install to the global folder.
  const local = ['--global=false', '--location=project', `--prefix=${folder}`, '--dry-run=false'];
  run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', ...local, ...flags]);
}

const isStale = changedAt('package-lock.json') > changedAt('node_modules/.package-lock.json');
if (isStale || !changedAt('node_modules/esbuild')) installLocked(root, '--include=dev');

const inputs = [...tree('src'), ...tree('scripts'), 'package.json', 'package-lock.json'];
const builtAt = changedAt('dist/NOTICES.txt');
if (inputs.some((input) => changedAt(input) > builtAt)) run(process.execPath, ['scripts/build.mjs']);

// For `npm install -g GIT_URL`, npm builds in a temporary clone, and by mistake puts a link to that clone in the place of the
// package's folder. It then deletes the clone and reports success. This puts the folder and its dependencies back.
const installed = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/reins');
if (basename(root).startsWith('git-clone') && existsSync(installed) && realpathSync(installed) === realpathSync(root)) {
  rmSync(installed);
  mkdirSync(installed);
  for (const file of ['package.json', 'package-lock.json']) copyFileSync(join(root, file), join(installed, file));
  installLocked(installed, '--include=prod', '--omit=dev');
}
