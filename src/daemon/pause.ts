// A pause is an empty file whose modification time is its end. It needs no daemon, store or free space, and ends by itself.
import { mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { userFolders } from '../config/places.ts';
import type { Environment } from '../engine/call.ts';

/** One for each user, whatever state folder a policy names. */
export function pauseFileOf(env: Environment): string {
  return join(userFolders(env).state, 'paused-until');
}

/** When the pause ends, if there is one now. */
export function pausedUntil(file: string): Date | undefined {
  const end = statSync(file, { throwIfNoEntry: false })?.mtime;
  return end && end.getTime() > Date.now() ? end : undefined;
}

export function pauseUntil(file: string, end: Date): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, '', { mode: 0o600 });
  utimesSync(file, end, end);
}
