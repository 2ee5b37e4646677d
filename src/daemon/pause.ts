// A pause is an empty file whose modification time is its end. It needs no daemon, store or free space, and ends by itself.

import { hash } from 'node:crypto';
import { closeSync, lstatSync, mkdirSync, openSync, rmSync, type Stats, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { userFolders } from '../config/places.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import { attempt } from '../process/attempt.ts';
import { TEMPORARY_FOLDER } from './place.ts';

const LONGEST_PAUSE_MS = 24 * 3_600_000;

/** One for each user, whatever state folder a policy names. */
export function pauseFileOf(env: Environment): string {
  return join(userFolders(env).state, 'paused-until');
}

/** Holds the pause while `file` cannot be written. */
export function sparePauseFile(file: string): string {
  return join(TEMPORARY_FOLDER, `paused-${hash('sha256', file).slice(0, 24)}`);
}

/** When the pause ends, if there is one now. */
export function pausedUntil(file: string): Date | undefined {
  return endOf(statusOf(file)) ?? spareEnd(file);
}

/** Makes the file ahead of need, since a full disk may have no room for a new one. */
export function reservePause(file: string): void {
  if (!statusOf(file)) setEnd(file, new Date(0));
}

/** Gives the file that holds the pause. Throws a Refusal if neither can, or if a pause cannot be shortened. */
export function pauseUntil(file: string, end: Date): string {
  const spare = sparePauseFile(file);
  if (makeFolderOf(file) && setEnd(file, end)) {
    if (statusOf(spare) && isPrivate(statusOf(TEMPORARY_FOLDER))) rmSync(spare, { force: true });
    return file;
  }
  const refusal = (message: string, remedy: string) =>
    new Refusal(error('pause_not_stored', message, { file, remedy }));
  if ((endOf(statusOf(file)) ?? end) > end)
    throw refusal(
      'A longer pause is stored here, and cannot be changed.',
      'It ends by itself. Stop your agents until then.',
    );
  if (makeFolderOf(spare) && isPrivate(statusOf(TEMPORARY_FOLDER)) && setEnd(spare, end)) return spare;
  throw refusal(
    `A pause cannot be stored here, nor in a private ${TEMPORARY_FOLDER}.`,
    'Start the agent by its own name. If hooks are installed, first delete those that name "reins" from its settings.',
  );
}

/**
 * Other users, and agents in a sandbox, can write to /tmp. So the spare counts only in a folder that is the user's alone,
 * and only while the usual file cannot be written, when calls are being denied for want of an audit.
 */
function spareEnd(file: string): Date | undefined {
  const end = endOf(statusOf(sparePauseFile(file)));
  if (!end || !isPrivate(statusOf(TEMPORARY_FOLDER))) return undefined;
  const isWritable = makeFolderOf(file) && setEnd(file, statusOf(file)?.mtime ?? new Date(0));
  return isWritable ? undefined : end;
}

/** A time further off than any pause is a wrong clock's. */
function endOf(status: Stats | undefined): Date | undefined {
  const left = (status?.mtime.getTime() ?? 0) - Date.now();
  return left > 0 && left <= LONGEST_PAUSE_MS ? status?.mtime : undefined;
}

const isPrivate = (status: Stats | undefined) =>
  status?.isDirectory() && status.uid === process.getuid?.() && !(status.mode & 0o077);

const statusOf = (path: string) => attempt(() => lstatSync(path, { throwIfNoEntry: false }));

const makeFolderOf = (file: string) =>
  attempt(() => mkdirSync(dirname(file), { recursive: true, mode: 0o700 }) ?? true);

function setEnd(file: string, end: Date): boolean {
  const done = attempt(() => {
    closeSync(openSync(file, 'a', 0o600));
    utimesSync(file, end, end);
    return true;
  });
  return done ?? false;
}
