import { closeSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { error, Refusal } from '../diagnostics/diagnostic.ts';

/** Entry N takes the store from version N to N + 1. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE audit (
     id INTEGER PRIMARY KEY, time INTEGER NOT NULL, event TEXT NOT NULL, verdict TEXT NOT NULL,
     agent TEXT, adapter TEXT, project TEXT, launch TEXT, session TEXT, call TEXT, tool TEXT,
     rule TEXT, failure TEXT, micros INTEGER NOT NULL, revision TEXT, steps TEXT NOT NULL, hash TEXT NOT NULL
   ) STRICT;
   CREATE TABLE retention (keep_days INTEGER, removed_id INTEGER NOT NULL, removed_hash TEXT NOT NULL) STRICT;
   INSERT INTO retention VALUES (NULL, 0, '')`,
];

export type AuditDatabase = Database.Database;

export function auditFile(stateDir: string): string {
  return join(stateDir, 'audit.db');
}

/** Throws if the folder cannot be looked into, which must not pass for an empty record. */
export function hasStore(stateDir: string): boolean {
  return statSync(auditFile(stateDir), { throwIfNoEntry: false }) !== undefined;
}

/** Opens the store, making it owner-only and bringing it to the current version. */
export function openDatabase(stateDir: string): AuditDatabase {
  const file = auditFile(stateDir);
  try {
    createOwnerOnly(file);
    const database = new Database(file);
    // In WAL mode NORMAL survives a killed process; only a power cut can lose the last moments.
    database.exec('PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    if (versionOf(database) !== MIGRATIONS.length) database.transaction(() => migrate(database, file)).immediate();
    return database;
  } catch (failure) {
    throw failure instanceof Refusal ? failure : unusableStore(stateDir, failure);
  }
}

/** An empty store that lives only in memory. */
export function scratchDatabase(): AuditDatabase {
  const database = new Database(':memory:');
  migrate(database, '');
  return database;
}

export function unusableStore(stateDir: string, failure: unknown): Refusal {
  const cause = (failure as NodeJS.ErrnoException).code || 'unknown cause';
  return new Refusal(
    error('audit_unusable', `The audit store cannot be used (${cause}).`, {
      file: auditFile(stateDir),
      remedy:
        'Check that its folder is writable and has room. If it is damaged, run `reins daemon stop` and move it aside.',
    }),
  );
}

/** Closing a second descriptor of an open database would drop this process's locks, so an existing file is left alone. */
function createOwnerOnly(file: string): void {
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code !== 'EEXIST') throw failure;
  }
}

function versionOf(database: AuditDatabase): number {
  return (database.prepare('PRAGMA user_version').get() as { user_version: number }).user_version;
}

function migrate(database: AuditDatabase, file: string): void {
  const version = versionOf(database);
  if (version > MIGRATIONS.length) {
    throw new Refusal(
      error('audit_too_new', 'A newer Reins wrote this audit store.', { file, remedy: 'Upgrade Reins.' }),
    );
  }
  for (const migration of MIGRATIONS.slice(version)) database.exec(migration);
  database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
}
