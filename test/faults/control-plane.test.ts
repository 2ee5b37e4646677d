// `reins fleet serve` is killed while it takes changes and deploys, and while its Agent makes calls.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AuditReader } from '../../src/audit/reader.ts';
import { Api, valuesOf } from '../fleet/support/api.ts';
import { askGateway, Machine } from '../fleet/support/machine.ts';
import { DESTRUCTIVE } from '../support/hooks.ts';
import { Census } from './support/census.ts';
import { type Fault, injectAll, TIME_LIMIT_MS } from './support/fault.ts';
import { expectRemedy, HARMLESS } from './support/ledger.ts';

test('the control plane is killed', { timeout: TIME_LIMIT_MS }, async () => {
  const machine = new Machine();
  const census = new Census(machine.root);
  let plane = await machine.serve();
  let api = await new Api(plane.url, readFileSync(join(machine.data, 'api.key'), 'utf8').trim()).inNewNamespace();
  const agent = await api.createAgent();
  const folder = machine.folderOf(agent);
  await api.deploy(agent);
  let [behaviour, changes, calls] = ['serve', 0, 0];
  /** The Secrets whose saving was acknowledged. */
  const saved: string[] = [];

  async function kill(moment: Promise<void>): Promise<void> {
    const writing = (async () => {
      for (;;) {
        const reply = await api.send('POST ~/secrets', { name: `key-${changes++}`, value: 'x' }).catch(() => undefined);
        if (!reply) return;
        saved.push(reply.data.id);
      }
    })();
    await moment;
    plane.child.kill('SIGKILL');
    await Promise.all([plane.done, writing]);
    expectRemedy((await machine.fleet(['get'])).stderr);
  }

  async function restart(): Promise<void> {
    plane = await machine.serve();
    api = api.at(plane.url);
  }

  async function callAgent(endpoint: string): Promise<void> {
    expect(await askGateway(endpoint, DESTRUCTIVE)).toMatchObject({ behaviour, blocked: true });
    expect(await askGateway(endpoint, HARMLESS)).toMatchObject({ blocked: false });
    calls += 2;
  }

  const faults: Fault<undefined>[] = [
    {
      name: 'control plane killed',
      times: 2,
      async inject(_, chance) {
        const { endpoint } = (await api.ok(`GET ${agent}`)).runtime;
        await kill(chance.moment(200));
        await callAgent(endpoint);
        await restart();
      },
    },
    {
      name: 'control plane killed during a deploy',
      times: 0.5,
      async inject(_, chance, turn) {
        behaviour = `edition-${turn}`;
        await api.setValues(agent, valuesOf(behaviour));
        const { id } = await api.ok(`POST ${agent}/deploy`);
        await kill(chance.moment(1500));
        await restart();
        expect(await api.ended(agent, id, 120_000)).toMatchObject({ status: 'succeeded' });
      },
    },
  ];

  await injectAll(undefined, faults, async () => {
    await api.until(agent, { runtime: { state: 'ready' } });
    await callAgent((await api.ok(`GET ${agent}`)).runtime.endpoint);
    const audit = new AuditReader(join(folder, 'home/.local/state/reins'));
    expect([...audit.rows({ event: 'tool.before' })]).toHaveLength(calls);
    audit.close();
    const recorded = JSON.stringify(await api.ok('GET ~/audit?limit=1000'));
    for (const id of saved.splice(0))
      expect([await api.status(`GET ~/secrets/${id}`), recorded.includes(id)]).toEqual([200, true]);

    const pidIn = (file: string): number => JSON.parse(readFileSync(join(folder, file), 'utf8')).pid;
    const owners = () => [plane.child.pid, pidIn('supervisor.json'), pidIn('home/.local/state/reins/daemon.json')];
    await expect.poll(() => census.orphans(owners())).toEqual([]);
    expect(machine.liveGateways).toHaveLength(1);
  });
  await api.ok(`DELETE ${agent}`);
  await expect.poll(() => census.orphans([plane.child.pid]), { timeout: 60_000 }).toEqual([]);
});
