import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stopDaemon } from '../src/daemon/lifecycle.ts';
import { PLAIN_PATH, REINS } from '../test/support/command.ts';
import { execute, type Where } from './measure.ts';

/** A scratch repository and a fresh HOME. The environment holds only HOME and PATH. */
export interface Site extends Where {
  readonly home: string;
  readonly stateDir: string;
  reins(args: readonly string[], input?: string): string;
}

export async function atSite<Result>(use: (site: Site) => Promise<Result>): Promise<Result> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'reins-bench-')));
  const [home, cwd] = [join(root, 'home'), join(root, 'project')];
  const where = { cwd, env: { HOME: home, PATH: PLAIN_PATH } };
  const stateDir = join(home, '.local/state/reins');
  mkdirSync(home);
  execFileSync('git', ['init', '--quiet', cwd], { env: where.env });
  try {
    return await use({
      ...where,
      home,
      stateDir,
      reins: (args, input) => execute([...REINS, ...args], where, input, [0, 1]),
    });
  } finally {
    await stopDaemon(stateDir);
    rmSync(root, { recursive: true, force: true });
  }
}
