import { resolve } from 'node:path';
import which from 'which';

/** The executable that a name stands for, on the PATH of `env` and from `directory`. */
export function findProgram(
  name: string,
  env: Readonly<Record<string, string | undefined>>,
  directory: string,
): string | undefined {
  const found = which.sync(name.includes('/') ? resolve(directory, name) : name, {
    path: env.PATH || '/usr/bin:/bin',
    nothrow: true,
  });
  return found ? resolve(found) : undefined;
}
