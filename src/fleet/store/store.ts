import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { auditView, View } from '../views.ts';
import { connect, type Database, isPostgresUrl } from './database.ts';
import { migrate } from './migrations.ts';
import { type Kind, LINKS, PLACES, type Stored } from './records.ts';
import { Work } from './work.ts';

export interface Page {
  /** The name of the last record of the page before. */
  readonly after?: string;
  readonly limit: number;
}

type AuditRow = View<typeof auditView>;

/** PostgreSQL cannot hold a NUL, nor either database half a surrogate pair. */
const storable = (name: string) => JSON.stringify(name).slice(1, -1);

export class Reader {
  protected readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async get<K extends Kind>(kind: K, id: string): Promise<Stored[K] | undefined> {
    return parsed<K>(await this.#select(kind).where('id', '=', storable(id)).execute())[0];
  }

  async named<K extends Kind>(kind: K, parent: string, name: string): Promise<Stored[K] | undefined> {
    const query = this.#select(kind).where('parent', '=', parent).where('name', '=', storable(name));
    return parsed<K>(await query.execute())[0];
  }

  async list<K extends Kind>(kind: K, parent: string, { after = '', limit }: Page): Promise<Stored[K][]> {
    const query = this.#select(kind).where('parent', '=', parent).where('name', '>', storable(after));
    return parsed<K>(await query.orderBy('name').limit(limit).execute());
  }

  /** The records whose `LINKS` hold `target`. */
  async linked<K extends Kind>(kind: K, target: string, limit = 2 ** 31 - 1): Promise<Stored[K][]> {
    const ids = this.database.selectFrom('links').select('id').where('target', '=', target).limit(limit);
    return parsed<K>(await this.#select(kind).where('id', 'in', ids).execute());
  }

  /** Newest first. */
  auditRows(namespaceId: string | undefined, before: number, limit: number): Promise<AuditRow[]> {
    const all = this.database.selectFrom('audit').selectAll().where('id', '<', before);
    return (namespaceId ? all.where('namespaceId', '=', namespaceId) : all)
      .orderBy('id', 'desc')
      .limit(limit)
      .execute();
  }

  #select(kind: Kind) {
    return this.database.selectFrom('records').select('body').where('kind', '=', kind);
  }
}

const parsed = <K extends Kind>(rows: readonly { body: string }[]): Stored[K][] =>
  rows.map(({ body }) => JSON.parse(body));

/** One transaction. No other is under way, on any replica, so what it has read stays true. */
export class Change extends Reader {
  readonly work = new Work(this.database);

  async put<K extends Kind>(kind: K, record: Stored[K]): Promise<Stored[K]> {
    const { id } = record;
    const [parent, name] = PLACES[kind](record);
    const row = { name: storable(name), body: JSON.stringify(record) };
    await this.database
      .insertInto('records')
      .values({ kind, id, parent, ...row })
      .onConflict((clash) => clash.columns(['id', 'kind']).doUpdateSet(row))
      .execute();
    const targets = LINKS[kind]?.(record);
    if (targets) {
      await this.database.deleteFrom('links').where('id', '=', id).execute();
      const links = [...new Set(targets)].flatMap((target) => (target ? { id, target } : []));
      await this.database.insertInto('links').values(links).execute();
    }
    return record;
  }

  /** With all that is listed under it. */
  async remove(id: string): Promise<void> {
    await this.database.deleteFrom('records').where('id', '=', id).execute();
    await this.database.deleteFrom('records').where('parent', '=', id).execute();
    await this.database.deleteFrom('links').where('id', '=', id).execute();
  }

  async audit(row: Omit<AuditRow, 'id' | 'time'>): Promise<void> {
    await this.database
      .insertInto('audit')
      .values({ ...row, time: new Date().toISOString() })
      .execute();
  }

  /** Whether `value` is the first that this setting was ever given. */
  async pin(name: string, value: string): Promise<boolean> {
    const first = await this.database
      .insertInto('settings')
      .values({ name, value })
      .onConflict((clash) => clash.column('name').doUpdateSet({ name }))
      .returning('value')
      .executeTakeFirstOrThrow();
    return first.value === value;
  }
}

export class Store extends Reader {
  readonly work = new Work(this.database);

  /** `location` is a PostgreSQL URL, or the path of a SQLite file. Throws a Refusal that does not quote it. */
  static async open(location: string): Promise<Store> {
    let database: Database | undefined;
    try {
      database = await connect(location);
      await migrate(database, isPostgresUrl(location));
      return new Store(database);
    } catch (failure) {
      await database?.destroy();
      if (failure instanceof Refusal) throw failure;
      const cause = (failure as NodeJS.ErrnoException).code || 'no answer';
      const remedy = 'Check that it is reachable and undamaged, and that this user may write to it.';
      throw new Refusal(error('store_unusable', `The database cannot be used (${cause}).`, { remedy }));
    }
  }

  /** Stores all that `make` does or, if it throws, nothing. */
  change<Result>(make: (change: Change) => Promise<Result>): Promise<Result> {
    return this.database.transaction().execute(async (tx) => {
      // Writing this row first makes changes take turns, on both databases.
      await tx.updateTable('settings').set({ name: 'version' }).where('name', '=', 'version').execute();
      return make(new Change(tx));
    });
  }

  close(): Promise<void> {
    return this.database.destroy();
  }
}
