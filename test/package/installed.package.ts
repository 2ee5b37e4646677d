// Reins as users get it, outside the checkout. Installing needs the npm registry; the agent runs without a network.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { Workspace } from '../support/workspace.ts';

const CHECKOUT = packageFile('.');
const CLAUDE = packageFile(`test/real/programs/node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const MOST_MEGABYTES = 80;

/** With the user's own npm settings, and none of those that `npm run` passes down. */
function npm(args: readonly string[], cwd: string): string {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|NODE_ENV$)/.test(name)),
  );
  return execFileSync('npm', args, {
    cwd,
    env: { ...env, npm_config_prefer_offline: 'true' },
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

test.each([
  [
    'a tarball',
    (folder: string) => join(folder, npm(['pack', '--silent', '--pack-destination', folder], CHECKOUT).trim()),
  ],
  ['a git URL', () => `git+file://${CHECKOUT}`],
])('installed from %s, it guards the real Claude Code', async (_source, sourceIn) => {
  const space = new Workspace({
    'library.mjs': `import { checkPolicy } from 'reins'; console.log(checkPolicy('{}').length > 0);`,
  });
  const prefix = join(space.root, 'prefix');
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  npm(['install', '--global', '--prefix', prefix, sourceIn(space.root)], space.root);
  symlinkSync(CLAUDE, join(prefix, 'bin/claude'));
  const where = { cwd: space.project, env: { ...space.env, PATH: `${prefix}/bin:${space.env.PATH}:/usr/sbin:/sbin` } };
  const isolated = (...args: string[]) => run(['sh', packageFile('test/real/isolated.sh'), 'reins', ...args], where);

  expect(await isolated('init', 'claude')).toMatchObject({ status: 0 });
  expect(await isolated('validate', 'aw.yaml')).toMatchObject({ status: 0 });
  expect((await isolated('doctor', 'claude')).stdout).toMatch(
    /ok +probe, launched +An allowed call ran, and a denied call did not/,
  );

  symlinkSync(join(prefix, 'lib/node_modules'), space.path('node_modules'));
  expect(await run([process.execPath, 'library.mjs'], where)).toMatchObject({ stdout: 'true\n' });
  expect(Number.parseInt((await run(['du', '-sm', join(prefix, 'lib')], where)).stdout, 10)).toBeLessThanOrEqual(
    MOST_MEGABYTES,
  );
});
