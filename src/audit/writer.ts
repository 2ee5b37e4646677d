import type Database from 'libsql';
import { type AuditDatabase, openDatabase, unusableStore } from './database.ts';
import { type AuditEntry, CHAIN_START, chainHash, ENTRY_FIELDS, type Link, type StoredValue } from './record.ts';

export type NewEntry = Pick<AuditEntry, 'event' | 'verdict'> & {
  readonly [F in keyof AuditEntry]?: AuditEntry[F] | undefined;
};

/** Names come from hosts and models. Longer ones are cut, so that the audit cannot be made to hold a payload. */
const LONGEST_NAME = 512;
const MOST_HELD = 10_000;

/** Appends to the hash chain. Several processes may do so at once. */
export class AuditWriter {
  readonly #stateDir: string;
  readonly #database: AuditDatabase;
  readonly #insert: Database.Statement<unknown[]>;
  /** Rows that wait for the store to be writable again, oldest first. */
  readonly #held: StoredValue[][] = [];
  #head: Link;

  constructor(stateDir: string, database: AuditDatabase = openDatabase(stateDir)) {
    this.#stateDir = stateDir;
    this.#database = database;
    try {
      const columns = ['hash', ...ENTRY_FIELDS];
      // An id that is behind the newest must conflict, even if retention has removed its row.
      const id = 'max(?, coalesce((SELECT max(id) FROM audit), 0))';
      this.#insert = this.#database.prepare(
        `INSERT INTO audit (id, ${columns}) VALUES (${id}, ${columns.map(() => '?')}) ON CONFLICT (id) DO NOTHING`,
      );
      this.#head = this.#readHead();
    } catch (failure) {
      throw unusableStore(stateDir, failure);
    }
  }

  /** Commits the entry and gives its id. Throws a Refusal if it could not be stored. */
  append(entry: NewEntry): number {
    try {
      this.#storeHeld();
      return this.#store(valuesOf(entry));
    } catch (failure) {
      throw unusableStore(this.#stateDir, failure);
    }
  }

  /** Keeps an entry in memory, for a store that cannot be written now. It is stored ahead of the next that can be. */
  hold(entry: NewEntry): void {
    if (this.#held.length < MOST_HELD) this.#held.push(valuesOf(entry));
  }

  close(): void {
    try {
      this.#storeHeld();
    } catch {
      // There is still nowhere to put them.
    }
    this.#database.close();
  }

  #storeHeld(): void {
    for (; this.#held[0]; this.#held.shift()) this.#store(this.#held[0]);
  }

  #store(values: readonly StoredValue[]): number {
    // The insert is ignored only if another process took this id, and then the chain goes on from its row.
    for (; ; this.#head = this.#readHead()) {
      const id = this.#head.id + 1;
      const hash = chainHash(this.#head.hash, id, values);
      if (this.#insert.run([id, hash, ...values]).changes === 0) continue;
      this.#head = { id, hash };
      return id;
    }
  }

  #readHead(): Link {
    const [last] = this.#database.prepare('SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1').all();
    return (last as Link | undefined) ?? { id: 0, hash: CHAIN_START };
  }
}

function valuesOf(entry: NewEntry): StoredValue[] {
  const whole = { ...entry, time: entry.time ?? Date.now(), micros: entry.micros ?? 0, steps: entry.steps ?? '[]' };
  return ENTRY_FIELDS.map((field) => storable(whole[field], field === 'steps' || field === 'project'));
}

/** A value that SQLite gives back exactly as it was hashed. */
function storable(value: StoredValue | undefined, keepWhole: boolean): StoredValue {
  if (typeof value !== 'string') return value ?? null;
  return (keepWhole ? value : value.slice(0, LONGEST_NAME)).toWellFormed().replaceAll('\0', '\uFFFD');
}
