import { readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file of the installed package. This module lies two folders deep both as source and when built. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const ENTRY_FILE = packageFile('dist/lib/reins.js');

/** Where an installation that its user can write to keeps its bytecode. */
export const CODE_CACHE = packageFile('.code-cache');

export function installedVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

/** When this copy of Reins was built or installed: the later of two is the upgrade. 0 while it is being replaced. */
export function installedAt(): number {
  return statSync(ENTRY_FILE, { throwIfNoEntry: false })?.ctimeMs ?? 0;
}
