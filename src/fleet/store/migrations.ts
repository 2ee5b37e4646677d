import { sql } from 'kysely';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { Database } from './database.ts';

interface ColumnTypes {
  /** Text that sorts by its bytes. */
  readonly name: string;
  readonly serial: string;
}

export type Migration = (types: ColumnTypes) => readonly string[];

/** Entry N takes the store from version N to N + 1. A released entry never changes. */
export const MIGRATIONS: readonly Migration[] = [
  ({ name, serial }) => [
    `CREATE TABLE records (
       kind TEXT NOT NULL, id TEXT NOT NULL, parent TEXT NOT NULL, name ${name} NOT NULL, body TEXT NOT NULL,
       PRIMARY KEY (id, kind), UNIQUE (parent, kind, name))`,
    'CREATE TABLE links (id TEXT NOT NULL, target TEXT NOT NULL, PRIMARY KEY (target, id))',
    'CREATE INDEX links_by_id ON links (id)',
    `CREATE TABLE work (
       id TEXT PRIMARY KEY, kind TEXT NOT NULL, "dueAt" BIGINT NOT NULL, stamp INTEGER NOT NULL,
       failures INTEGER NOT NULL, owner TEXT NOT NULL, "leaseUntil" BIGINT NOT NULL)`,
    'CREATE INDEX work_by_time ON work ("dueAt")',
    `CREATE TABLE audit (
       id ${serial} PRIMARY KEY, time TEXT NOT NULL, actor TEXT, "namespaceId" TEXT, action TEXT NOT NULL,
       target TEXT, outcome TEXT NOT NULL, "requestId" TEXT)`,
    'CREATE INDEX audit_by_namespace ON audit ("namespaceId", id)',
  ],
];

/** Brings the store to the newest version, wholly or not at all. Replicas may start together. */
export async function migrate(database: Database, isPostgres: boolean, migrations = MIGRATIONS): Promise<void> {
  const types = isPostgres ? { name: 'TEXT COLLATE "C"', serial: 'BIGSERIAL' } : { name: 'TEXT', serial: 'INTEGER' };
  // On its own: SQLite will not wait for the lock in a transaction that began by reading, as this may.
  await database.transaction().execute(async (tx) => {
    if (isPostgres) await sql`SELECT pg_advisory_xact_lock(hashtext('reins migration'))`.execute(tx);
    await sql`CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)`.execute(tx);
  });
  await database.transaction().execute(async (tx) => {
    const { value } = await tx
      .insertInto('settings')
      .values({ name: 'version', value: '0' })
      .onConflict((clash) => clash.column('name').doUpdateSet({ name: 'version' }))
      .returning('value')
      .executeTakeFirstOrThrow();
    if (Number(value) > migrations.length) {
      throw new Refusal(error('store_too_new', 'A newer Reins wrote this store.', { remedy: 'Upgrade Reins.' }));
    }
    for (const statement of migrations.slice(Number(value)).flatMap((migration) => migration(types))) {
      await sql.raw(statement).execute(tx);
    }
    await tx
      .updateTable('settings')
      .set({ value: `${migrations.length}` })
      .where('name', '=', 'version')
      .execute();
  });
}
