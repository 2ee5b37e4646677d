import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { auditFile, hasStore } from '../audit/database.ts';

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

/**
 * Clears the way for a new store once the old one has been moved. Its journal may hold its last rows, so that is kept.
 * Left in place, the journal would spoil the new store for as long as any reader has it open.
 */
export function setJournalAside(stateDir: string): void {
  if (hasStore(stateDir)) return;
  const journal = `${auditFile(stateDir)}-wal`;
  if (existsSync(journal)) renameSync(journal, `${journal}.${Date.now()}`);
  rmSync(`${auditFile(stateDir)}-shm`, { force: true });
}
