import { statSync } from 'node:fs';
import { auditFile } from '../audit/database.ts';

/**
 * Gives a test of whether the audit's files, which must be open, are still the ones in the state folder. SQLite goes
 * on writing to a file that was moved or removed, where nobody would find the rows.
 */
export function watchStore(stateDir: string): () => boolean {
  const files = [auditFile(stateDir), `${auditFile(stateDir)}-wal`];
  const inodeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.ino;
  const opened = files.map(inodeOf);
  return () => files.every((file, at) => inodeOf(file) === opened[at]);
}
