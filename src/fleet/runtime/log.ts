import { appendFileSync, renameSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { LogQuery, RuntimeDriver } from '../compute/driver.ts';

/** A log that has grown to this is set aside, in the place of the last that was. */
const ROTATE_BYTES = 8 * 1024 * 1024;
const MOST_READ_BYTES = 1024 * 1024;
/** In a Secret of several lines, a shorter one is punctuation. */
const SHORTEST_LINE = 3;

/** Hides each line of any of `secrets`, as it is or as JSON or a URL would write it. */
export function masking(secrets: readonly string[]): (line: string) => string {
  const lines = secrets.flatMap((secret) => {
    const parts = secret.trim().split(/\s*[\r\n]\s*/);
    return parts.length > 1 ? parts.filter((part) => part.length >= SHORTEST_LINE) : parts;
  });
  const forms = lines.flatMap((line) => [line, JSON.stringify(line).slice(1, -1), encodeURIComponent(line)]);
  const hidden = [...new Set(forms)].filter(Boolean).sort((one, other) => other.length - one.length);
  return (line) => hidden.reduce((text, secret) => text.replaceAll(secret, '•••'), line);
}

export function appendToLog(file: string, line: string): void {
  try {
    appendFileSync(file, `${line}\n`, { mode: 0o600 });
    if (statSync(file).size > ROTATE_BYTES) renameSync(file, `${file}.1`);
  } catch {
    // A full disk costs the log, not the gateway.
  }
}

export async function readLog(path: string, { tail, cursor }: LogQuery): ReturnType<RuntimeDriver['logs']> {
  const file = await open(path).catch(() => undefined);
  if (!file) return { lines: [], cursor: '' };
  try {
    const { size, ino } = await file.stat();
    const [inode, offset = 0] = (cursor ?? '').split('-').map(Number);
    const seen = inode === ino && Number.isInteger(offset) && offset <= size ? offset : 0;
    const start = Math.max(seen, size - MOST_READ_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size - start), 0, size - start, start);
    const whole = buffer.subarray(0, buffer.subarray(0, bytesRead).lastIndexOf('\n') + 1);
    const lines = whole
      .toString()
      .split('\n')
      .slice(start > seen ? 1 : 0, -1);
    return { lines: lines.slice(-tail), cursor: `${ino}-${start + whole.length}` };
  } finally {
    await file.close();
  }
}
