import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { error, Refusal } from '../diagnostics/diagnostic.ts';

/** Replaces a file in one step, so that a reader sees the old text or the new. Only its owner can read it. */
export function writePrivately(file: string, text: string | Buffer, mode = 0o600): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode });
    renameSync(draft, file);
  } catch (failure) {
    rmSync(draft, { force: true });
    throw failure;
  }
}

/** The Refusal for an error of the system's, such as a full disk. Undefined for any other error. */
export function fileFailure(failure: unknown): Refusal | undefined {
  const { code, syscall, path } = Object(failure) as NodeJS.ErrnoException;
  if (!code || !syscall) return undefined;
  return new Refusal(
    error('system_error', `The system refused to ${syscall} (${code}).`, {
      file: path,
      remedy: 'Check that the path exists, that you may write there, and that the disk has room.',
    }),
  );
}
