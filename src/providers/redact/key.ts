import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';

/** The text of `mask.key` in the state folder. If it is missing it is made, for its owner only. Throws a Refusal if it is damaged. */
export function loadMaskKey(stateDir: string): string {
  const file = join(stateDir, 'mask.key');
  if (!existsSync(file)) createKey(stateDir, file);
  const key = readFileSync(file, 'utf8').trim();
  if (/^v1\.[0-9a-f]{64}$/.test(key)) return key;
  throw new Refusal(
    error('mask_key_unusable', 'The key that marks masks is damaged, or from a newer Reins.', {
      file,
      remedy:
        'Delete it, and a new one will be made. Then start new sessions, since their old masks will not be known.',
    }),
  );
}

/** A link appears whole and never replaces a file, so processes that race all read the winner's key. */
function createKey(stateDir: string, file: string): void {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomBytes(8).toString('hex')}`;
  try {
    writeFileSync(draft, `v1.${randomBytes(32).toString('hex')}`, { mode: 0o600, flag: 'wx', flush: true });
    linkSync(draft, file);
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code !== 'EEXIST') throw Object.assign(failure as Error, { path: file });
  } finally {
    rmSync(draft, { force: true });
  }
}
