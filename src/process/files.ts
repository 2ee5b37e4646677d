import { accessSync, constants, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { error, Refusal } from '../diagnostics/diagnostic.ts';

/** Replaces a file in one step, so that a reader sees the old text or the new. Only its owner can read it. */
export function writePrivately(file: string, text: string | Buffer, mode = 0o600): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode });
    renameSync(draft, file);
  } catch (failure) {
    rmSync(draft, { force: true });
    // A failed write names no file, and a failed open names the draft.
    throw Object.assign(failure as Error, { path: file });
  }
}

const FULL = ['The disk is full', 'Free some space on it, and try again.'] as const;
const CAUSES: Readonly<Record<string, readonly [cause: string, remedy: string]>> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EROFS: ['The file system is read-only', 'Make it writable, and try again.'],
};

/** The Refusal for an error of the system's, such as a full disk. Undefined for any other error. */
export function fileFailure(failure: unknown): Refusal | undefined {
  const { code: given, syscall, path } = Object(failure) as NodeJS.ErrnoException;
  if (!given || !syscall) return undefined;
  // A recursive mkdir reports ENOENT whatever stopped it.
  const code = (syscall === 'mkdir' && given === 'ENOENT' && path && obstacleAbove(path)) || given;
  const [cause, remedy] = CAUSES[code] ?? [
    `The system refused to ${syscall}`,
    'Check that the path exists, that you may write there, and that the disk has room.',
  ];
  return new Refusal(error('system_error', `${cause} (${code}).`, { file: path, remedy }));
}

/** A Refusal as it is, or one for an error of the system's. Undefined for a fault of Reins's own. */
export const asRefusal = (failure: unknown) => (failure instanceof Refusal ? failure : fileFailure(failure));

/** Why the nearest folder that exists above `path` cannot be written to, if it cannot. */
function obstacleAbove(path: string): string | undefined {
  try {
    accessSync(dirname(path), constants.W_OK);
    return undefined;
  } catch (failure) {
    const { code } = failure as NodeJS.ErrnoException;
    return code === 'ENOENT' && dirname(path) !== path ? obstacleAbove(dirname(path)) : code;
  }
}
