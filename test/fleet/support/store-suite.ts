// What the store must do on every database.
import { sql } from 'kysely';
import { expect, it, onTestFinished } from 'vitest';
import { connect, isPostgresUrl } from '../../../src/fleet/store/database.ts';
import { MIGRATIONS, migrate } from '../../../src/fleet/store/migrations.ts';
import { made, ROOT } from '../../../src/fleet/store/records.ts';
import { Store } from '../../../src/fleet/store/store.ts';
import { Api, startPlane, valuesOf } from './api.ts';
import { askGateway, Machine } from './machine.ts';

const namespace = (name: string) => ({ ...made('ns'), name, status: 'ready' as const });

async function opened(location: string): Promise<Store> {
  const store = await Store.open(location);
  onTestFinished(() => store.close());
  return store;
}

/** `fresh` gives the location of a new, empty database. */
export function describeStore(fresh: () => Promise<string>): void {
  it('keeps any name, and pages through all of them once', async () => {
    const store = await opened(await fresh());
    const names = ['a', 'A', 'a ', "'; drop table records; --", '%', 'nul\0', '\ud800', '\ud801', 'é', '😀', '\\', '"'];
    for (const name of names) await store.change((db) => db.put('namespace', namespace(name)));
    const seen: string[] = [];
    for (let page = await store.list('namespace', ROOT, { limit: 5 }); page.length; ) {
      seen.push(...page.map(({ name }) => name));
      page = await store.list('namespace', ROOT, { limit: 5, after: seen.at(-1) });
    }
    expect(seen.toSorted()).toEqual(names.toSorted());
    for (const name of names) expect((await store.named('namespace', ROOT, name))?.name).toBe(name);
  });

  it('stores nothing of a change that throws', async () => {
    const store = await opened(await fresh());
    const twice = store.change(async (db) => {
      await db.work.request('agent', 'one');
      await db.put('namespace', namespace('same'));
      await db.put('namespace', namespace('same'));
    });
    await expect(twice).rejects.toThrow(/unique/i);
    expect(await store.list('namespace', ROOT, { limit: 5 })).toEqual([]);
    expect(await store.work.claim(5, 1000)).toEqual([]);
  });

  it('leases a job to one holder, and loses no request that comes meanwhile', async () => {
    const { work } = await opened(await fresh());
    await work.request('agent', 'one');
    const jobs = (await Promise.all([1, 2, 3, 4].map(() => work.claim(5, 60_000)))).flat();
    expect(jobs).toHaveLength(1);
    await work.request('agent', 'one');
    expect(await work.claim(5, 60_000)).toEqual([]);
    for (const job of jobs) await work.release(job);

    const [expired] = await work.claim(5, -1000);
    const [taken] = await work.claim(5, 60_000);
    if (!expired || !taken) expect.fail('The job was lost.');
    expect(await work.renew(expired, 60_000)).toBe(false);
    await work.release(expired);
    expect(await work.renew(taken, 60_000)).toBe(true);
    await work.release(taken);
    expect(await work.claim(5, 60_000)).toEqual([]);
  });

  it('migrates wholly or not at all, keeps the data, and refuses a newer store', async () => {
    const location = await fresh();
    const [store] = await Promise.all(
      isPostgresUrl(location) ? [opened(location), opened(location)] : [opened(location)],
    );
    const kept = await store?.change((db) => db.put('namespace', namespace('kept')));
    const database = await connect(location);
    onTestFinished(() => database.destroy());
    const upgrade = (...statements: string[]) =>
      migrate(database, isPostgresUrl(location), [...MIGRATIONS, () => statements]);
    const addColumn = 'ALTER TABLE records ADD COLUMN extra TEXT';

    await expect(upgrade(addColumn, 'NOT SQL')).rejects.toThrow();
    await opened(location);
    await upgrade(addColumn);
    await upgrade(addColumn);
    const { rows } = await sql`SELECT id, extra FROM records`.execute(database);
    expect(rows).toEqual([{ id: kept?.id, extra: null }]);
    await expect(Store.open(location)).rejects.toThrow('A newer Reins');
  });

  it('loses no concurrent write, and lets one of several conditional ones win', async () => {
    const { api } = await startPlane({ database: await fresh() });
    await raceWrites([api]);
  });

  it('has a second replica finish the deploy of one that is killed', async () => {
    const database = await fresh();
    const machine = new Machine();
    const first = await machine.replica({ database, dieAt: 'after activate' });
    const api = await new Api(first.url).inNewNamespace();
    const agent = await api.createAgent();
    const { id } = await api.ok(`POST ${agent}/deploy`);
    expect((await first.done).signal).toBe('SIGKILL');

    const [second, third] = await Promise.all([machine.replica({ database }), machine.replica({ database })]);
    const [other, another] = [api.at(second.url), api.at(third.url)];
    expect(await other.ended(agent, id)).toMatchObject({ status: 'succeeded' });
    expect(machine.gateways).toHaveLength(1);
    await raceWrites([other, another]);

    await other.setValues(agent, valuesOf('second'));
    const next = await other.ok(`POST ${agent}/deploy`);
    await another.until(`${agent}/deployments/${next.id}`, { status: expect.not.stringMatching('queued') });
    second.child.kill('SIGKILL');
    expect(await another.ended(agent, next.id)).toMatchObject({ status: 'succeeded' });
    const { pid, behaviour } = await askGateway((await another.ok(`GET ${agent}`)).runtime.endpoint);
    expect(behaviour).toBe('second');
    expect(machine.liveGateways).toEqual([pid]);
    expect(machine.gateways).toHaveLength(2);
  }, 120_000);
}

async function raceWrites(replicas: readonly Api[]): Promise<void> {
  const many = (at: string, body: object) =>
    Promise.all(Array.from({ length: 12 }, (_, index) => replicas[index % replicas.length]?.send(at, body)));
  const statuses = async (at: string, body: object) => (await many(at, body)).map((reply) => reply?.status).sort();
  const created = await many('POST ~/configurations', { name: 'contested', values: {} });
  expect(created.map((reply) => reply?.status).sort()).toEqual([201, ...Array(11).fill(409)]);
  const path = `~/configurations/${created.find((reply) => reply?.data)?.data.id}`;
  expect(await statuses(`PATCH ${path}`, { values: {}, expectedGeneration: 1 })).toEqual([200, ...Array(11).fill(409)]);
  const generations = (await many(`PATCH ${path}`, { values: {} })).map((reply) => reply?.data.generation);
  expect(generations.sort((one, other) => one - other)).toEqual(Array.from({ length: 12 }, (_, index) => index + 3));
}
