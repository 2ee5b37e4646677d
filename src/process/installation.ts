import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file of the installed package. This module lies two folders deep both as source and when built. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const ENTRY_FILE = packageFile('dist/lib/reins.js');

export function installedVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}
