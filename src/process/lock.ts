// Locks on a file, through SQLite. The system frees one however its holder ends.
import { existsSync } from 'node:fs';
import Database from 'libsql';

export interface Lock {
  close(): void;
}

/** Nothing, if another holds it for all of `waitMs`. Throws if the file cannot be used. */
export const takeLock = (file: string, waitMs: number): Lock | undefined =>
  runUnlessLocked(file, `PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE`);

export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  const reader = runUnlessLocked(file, 'SELECT 1 FROM sqlite_master');
  reader?.close();
  return !reader;
}

function runUnlessLocked(file: string, statement: string): Lock | undefined {
  const database = new Database(file);
  try {
    database.exec(statement);
    return database;
  } catch (failure) {
    database.close();
    if ((failure as NodeJS.ErrnoException).code === 'SQLITE_BUSY') return undefined;
    throw failure;
  }
}
