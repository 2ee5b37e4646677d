import { closeSync, existsSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dialect, type Generated, Kysely, PostgresDialect, SqliteDialect, type SqliteStatement } from 'kysely';
import Sqlite from 'libsql';
import type { auditView, View } from '../views.ts';

export interface Tables {
  records: { kind: string; id: string; parent: string; name: string; body: string };
  links: { id: string; target: string };
  work: { id: string; kind: string; dueAt: number; stamp: number; failures: number; owner: string; leaseUntil: number };
  audit: Omit<View<typeof auditView>, 'id'> & { id: Generated<number> };
  settings: { name: string; value: string };
}

export type Database = Kysely<Tables>;

export const isPostgresUrl = (location: string) => /^postgres(ql)?:\/\//.test(location);

/** `location` is a PostgreSQL URL, or the path of a SQLite file. */
export async function connect(location: string): Promise<Database> {
  return new Kysely({ dialect: await (isPostgresUrl(location) ? postgres : sqlite)(location) });
}

const MOST_PREPARED = 200;

async function sqlite(file: string): Promise<Dialect> {
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const database = new Sqlite(file);
  // When two turn a new file to WAL at once, SQLite refuses one without waiting.
  for (let tries = 1; ; tries++) {
    try {
      database.exec('PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
      break;
    } catch (failure) {
      if ((failure as NodeJS.ErrnoException).code !== 'SQLITE_BUSY' || tries === 5) throw failure;
      await sleep(100);
    }
  }
  const prepared = new Map<string, SqliteStatement>();
  function prepare(sql: string): SqliteStatement {
    if (prepared.size > MOST_PREPARED) prepared.clear();
    const statement = prepared.get(sql) ?? (database.prepare(sql) as unknown as SqliteStatement);
    prepared.set(sql, statement);
    return statement;
  }
  return new SqliteDialect({ database: { prepare, close: () => void database.close() } });
}

async function postgres(connectionString: string): Promise<Dialect> {
  const { default: pg } = await import('pg');
  // Times and counts, all far below 2^53.
  pg.types.setTypeParser(pg.types.builtins.INT8, Number);
  // A replica that freezes in a transaction must not hold up the others for long.
  const limits = { connectionTimeoutMillis: 10_000, idle_in_transaction_session_timeout: 30_000 };
  const pool = new pg.Pool({ connectionString, ...limits });
  // A lost connection fails its query, and the pool makes another. Unheard, the event would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}
