// This machine's audit, as the console reads it. The store has no index, since a hook would pay for each. So the
// console keeps its own in memory: the newest rows at once, and the older ones between requests.
import { statSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { auditFile } from '../../audit/database.ts';
import { AuditReader } from '../../audit/reader.ts';
import { type AuditRow, auditRowJson } from '../../audit/record.ts';
import { BLOCK_ROWS, type Block, KIND_FIELDS } from './block.ts';
import type { Records } from './summary.ts';
import { Tally } from './tally.ts';

/** A newest block that is smaller is read again with the rows that follow it, so that a trickle makes few blocks. */
const SMALL_BLOCK = 256;

/** One value for each column, since the driver takes far longer over a row than SQLite does. */
const columnsSql = (order: 'ASC' | 'DESC') => `
  SELECT json_group_array(id) AS ids, json_group_array(time) AS times, json_group_array(micros) AS micros,
         group_concat(kind, char(10)) AS kinds
  FROM (SELECT id, time, micros, json_array(${KIND_FIELDS}) AS kind FROM audit
        WHERE id > ? AND id < ? ORDER BY id ${order} LIMIT ${BLOCK_ROWS})`;

export class LiveRecord {
  readonly #stateDir: string;
  #open?: { readonly inode: number; readonly store: OpenStore };

  constructor(stateDir: string) {
    this.#stateDir = stateDir;
  }

  /** Up to date with the store, which may have been made, pruned or moved aside. With `whole`, it waits for every row. */
  async read(whole = false): Promise<Records> {
    const inode = statSync(auditFile(this.#stateDir), { throwIfNoEntry: false })?.ino;
    if (inode !== this.#open?.inode) this.close();
    if (inode === undefined) return { tally: new Tally(), rows: () => [], notes: [] };
    this.#open ??= { inode, store: new OpenStore(new AuditReader(this.#stateDir)) };
    const { store } = this.#open;
    store.catchUp();
    const loaded = store.loadOlder();
    if (whole) await loaded;
    // The next read meets the same fault, and reports it.
    else loaded.catch(() => {});
    return { tally: store.tally, rows: (ids) => store.rows(ids), progress: store.progress, notes: [] };
  }

  close(): void {
    this.#open?.store.close();
    this.#open = undefined;
  }
}

class OpenStore {
  readonly tally = new Tally();
  readonly #reader: AuditReader;
  #stored = { first: 0, last: 0 };
  #loading?: Promise<void>;
  #failure?: unknown;
  #isClosed = false;

  constructor(reader: AuditReader) {
    this.#reader = reader;
  }

  /** The share of the rows that is loaded. Undefined once all are. */
  get progress(): number | undefined {
    const { first, last } = this.#stored;
    const oldest = this.tally.blocks[0]?.firstId ?? first;
    return oldest > first ? (last - oldest) / (last - first) : undefined;
  }

  catchUp(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
    const [ends] = this.#reader.query<{ first: number | null; last: number | null }>(
      'SELECT (SELECT min(id) FROM audit) AS first, (SELECT max(id) FROM audit) AS last',
    );
    const [first, last] = [ends?.first ?? 0, ends?.last ?? 0];
    this.#stored = { first, last };
    const { blocks } = this.tally;
    // What is left of a block that was cut is loaded again.
    while (blocks[0] && blocks[0].firstId < first) blocks.shift();
    while ((blocks.at(-1)?.lastId ?? 0) > last) blocks.pop();
    if (blocks.length === 0) blocks.push(...this.#load('DESC', first - 1, last + 1));
    for (let tail = blocks.at(-1); tail && tail.lastId < last; tail = blocks.at(-1)) {
      const isSmall = tail.ids.length < SMALL_BLOCK;
      const loaded = this.#load('ASC', isSmall ? tail.firstId - 1 : tail.lastId, last + 1);
      if ((loaded[0]?.lastId ?? 0) <= tail.lastId) break;
      blocks.splice(blocks.length - Number(isSmall), 1, ...loaded);
    }
  }

  loadOlder(): Promise<void> {
    const { blocks } = this.tally;
    const loadAll = async () => {
      while (!this.#isClosed && this.progress !== undefined) {
        const loaded = this.#load('DESC', this.#stored.first - 1, blocks[0]?.firstId ?? 0);
        if (loaded.length === 0) return;
        blocks.unshift(...loaded);
        await breathe();
      }
    };
    this.#loading ??= loadAll()
      .catch((failure) => {
        this.#failure = failure;
        throw failure;
      })
      .finally(() => {
        this.#loading = undefined;
      });
    return this.#loading;
  }

  /** Oldest first. */
  rows(ids: readonly number[]) {
    const sql = 'SELECT * FROM audit WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id';
    return this.#reader.query<AuditRow>(sql, JSON.stringify(ids)).map(auditRowJson);
  }

  close(): void {
    this.#isClosed = true;
    this.#reader.close();
  }

  /** One block of the rows between two ids, from the end that `order` starts at, or none. */
  #load(order: 'ASC' | 'DESC', after: number, before: number): Block[] {
    type Found = Record<'ids' | 'times' | 'micros', string> & { kinds: string | null };
    const [found] = this.#reader.query<Found>(columnsSql(order), after, before);
    if (!found?.kinds) return [];
    const ordered = <Value>(values: Value[]) => (order === 'ASC' ? values : values.reverse());
    const numbers = (json: string) => ordered<number>(JSON.parse(json));
    const columns = { ids: numbers(found.ids), times: numbers(found.times), micros: numbers(found.micros) };
    return [this.tally.blockOf({ ...columns, kinds: ordered(found.kinds.split('\n')) })];
  }
}
