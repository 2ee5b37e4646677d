import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The text of `mask.key` in the state folder. If it is missing it is made, for its owner only. */
export function loadMaskKey(stateDir: string): string {
  const file = join(stateDir, 'mask.key');
  if (!existsSync(file)) createKey(stateDir, file);
  return readFileSync(file, 'utf8');
}

/** A link appears whole and never replaces a file, so processes that race all read the winner's key. */
function createKey(stateDir: string, file: string): void {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomBytes(8).toString('hex')}`;
  try {
    writeFileSync(draft, `v1.${randomBytes(32).toString('hex')}`, { mode: 0o600, flag: 'wx', flush: true });
    linkSync(draft, file);
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code !== 'EEXIST') throw failure;
  } finally {
    rmSync(draft, { force: true });
  }
}
