import { isUtf8 } from 'node:buffer';
import { appendFileSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { attempt } from '../../process/attempt.ts';

const LARGEST_FILE = 32 * 1024 * 1024;

/** A BOM is kept, so that the text can be written back. Throws for anything that would not survive that. */
export function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error('There is no such file.');
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'That is a folder.' : 'That is not a regular file.');
  if (stats.size > LARGEST_FILE) throw new Error(`The file is larger than ${LARGEST_FILE / 2 ** 20} MiB.`);
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('The file is not UTF-8 text.');
  return bytes.toString();
}

/**
 * Writes in place, so that the file keeps its owner, mode and hard links. The room is taken before any old byte is
 * touched, so a full disk leaves the old text whole.
 */
export function overwrite(file: string, text: string): void {
  const bytes = Buffer.from(text);
  const oldSize = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  try {
    appendFileSync(file, bytes.subarray(oldSize));
  } catch (failure) {
    attempt(() => truncateSync(file, oldSize));
    throw failure;
  }
  writeFileSync(file, bytes.subarray(0, oldSize), { flag: 'r+' });
  truncateSync(file, bytes.length);
}
