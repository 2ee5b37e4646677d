import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { choosePolicy, trustFile } from '../../src/config/choose.ts';
import * as builtins from '../../src/providers/config-checks.ts';
import { PLAIN_PATH } from '../support/command.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

/** A fresh home with a real git repository, `app`, in it. All paths are given from the home. */
export function homeWith(files: Record<string, string>) {
  const home = scratchFolder({ 'app/src/main.py': '', ...files });
  const env = { HOME: home };
  const at = (path: string) => join(home, path);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: at('app'),
      env: { ...env, PATH: PLAIN_PATH },
      stdio: 'pipe',
    });
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '-m', 'Start');
  const choose = (directory = 'app', config?: string) =>
    choosePolicy({ directory: at(directory), config, env, builtins });
  return {
    env,
    at,
    git,
    choose,
    write: (changes: Record<string, string>) => writeFiles(home, changes),
    trust: (file = 'app/aw.yaml') => trustFile(at(file), env, builtins),
    isTrusted: (directory = 'app') => choose(directory).trust.trusted,
  };
}
