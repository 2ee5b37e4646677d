import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withConsole } from '../../src/console/fleet-site.ts';
import { ComputeOutage, type RuntimeDriver } from '../../src/fleet/compute/driver.ts';
import { defaultPolicyText } from '../../src/fleet/policy.ts';
import { fleetPolicy, KEY, type Sent, startPlane } from '../fleet/support/api.ts';
import { eventOf, GUARD_STEP, providerOf, stepOf } from '../support/policy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { ask } from './support.ts';

async function startFleetConsole() {
  const plane = await startPlane({ front: (api, store) => withConsole(api, store, new URL('https://reins.example/')) });
  const read = (path: string, key = KEY, body?: object) =>
    ask(`${plane.api.url}/console/api/${path}`, { 'x-api-key': key }, body);
  return { ...plane, read };
}

test('Host and Origin rules keep foreign pages out, and let every other client through', async () => {
  const { api } = await startFleetConsole();
  const statuses = (headers: Record<string, string>) =>
    Promise.all(
      ['/healthz', '/metrics', '/namespaces', '/', '/console/api/overview'].map(
        async (path) => (await ask(api.url + path, { 'x-api-key': KEY, ...headers })).status,
      ),
    );
  const [all, none, apiOnly] = [Array(5).fill(200), Array(5).fill(403), [200, 200, 200, 403, 403]];
  expect(await statuses({ host: '10.42.0.7:7466' })).toEqual(all);
  expect(await statuses({ host: '[fd00::7]:7466' })).toEqual(all);
  expect(await statuses({ host: 'reins.team.svc.cluster.local:7466' })).toEqual(apiOnly);
  // A proxy that passes the Host on, and one that puts its own.
  expect(await statuses({ host: 'reins.example', origin: 'https://reins.example' })).toEqual(all);
  expect(await statuses({ origin: 'https://reins.example' })).toEqual(all);
  expect(await statuses({ origin: 'https://evil.test' })).toEqual(none);
  expect(await statuses({ origin: 'http://10.42.0.9:7466', host: '10.42.0.7:7466' })).toEqual(none);
  expect(await statuses({ host: 'evil.test:7466', origin: 'http://evil.test:7466' })).toEqual(none);
  expect((await ask(`${api.url}/`, { host: 'other.example' })).text).toContain('--console-url');
});

test('a key sees the calls of only its own Namespace, and one Agent that cannot be read hides no other', async () => {
  const { api, driver, read, reported } = await startFleetConsole();
  const other = await api.inNewNamespace('other');
  const [ours, theirs, broken] = [
    await api.createAgent('ours'),
    await other.createAgent('theirs'),
    await other.createAgent('broken'),
  ];
  await Promise.all([api.deploy(ours), other.deploy(theirs), other.deploy(broken)]);
  await other.createAgent('resting');
  const time = Date.now();
  const rowOf = (id: number) => ({
    ...{ id, time, event: 'tool.before', verdict: 'blocked', agent: 'openclaw', adapter: 'openclaw', tool: 'exec' },
    ...{ project: null, launch: null, session: null, call: null, rule: 'git.clean', failure: null, revision: null },
    ...{ micros: 200, steps: '[]', hash: `${id}` },
  });
  vi.spyOn(driver as RuntimeDriver, 'ask').mockImplementation(async ({ id }) => {
    if (broken.endsWith(id)) throw new ComputeOutage('Its machine does not answer.');
    return [Array.from({ length: 40 }, (_, at) => rowOf(at + 1))] as never;
  });

  const { data: whole } = await read('activity');
  expect(whole).toMatchObject({
    rules: [{ rule: 'git.clean', count: 80 }],
    notes: [
      expect.stringContaining('Stopped Agents are left out'),
      expect.stringMatching(/other\/broken.*does not answer/),
    ],
  });
  expect((await read(`activity?before=${whole.older}`)).data.rows).toHaveLength(30);
  expect((await read('export?format=csv&agent=team/ours')).text.match(/^"team\/ours",/gm)).toHaveLength(40);
  expect((await read('activity?agent=other/resting')).data.rules).toEqual([{ rule: 'git.clean', count: 40 }]);
  reported.splice(0);

  const { key, id } = await api.ok('POST /keys', { name: 'narrow', access: 'read', namespaceId: api.namespaceId });
  const policy = await other.ok('POST ~/policies', { name: 'secret-plans', text: fleetPolicy() });
  expect((await read('activity', key)).data.rules).toEqual([{ rule: 'git.clean', count: 40 }]);
  expect((await read('choices', key)).data.agent).toEqual(['team/ours']);
  expect((await read('policies', key)).data).toEqual([]);
  expect((await read(`coverage?policy=${other.namespaceId}/${policy.id}`, key)).status).toBe(403);
  expect((await read('coverage?policy=../keys')).status).toBe(404);
  expect((await read('check', key, { command: 'rm -r /etc/*' })).status).toBe(403);
  await api.ok(`DELETE /keys/${id}`);
  expect([(await read('overview', key)).status, (await read('overview', '')).status]).toEqual([401, 401]);
});

test("coverage has both parts of a dedicated Agent, under the fleet's own default policy or another", async () => {
  const { api, read } = await startFleetConsole();
  const named = async (search: string) =>
    (await read(`coverage?${search}`)).data.hosts.map(({ adapter, isNamed }: Sent) => [adapter, isNamed]).join(' ');
  const policy = `${api.namespaceId}/${(await api.ok('POST ~/policies', { name: 'own', text: fleetPolicy() })).id}`;
  expect(await named('')).toBe('openclaw,true');
  expect(await named('route=dedicated')).toBe('openclaw,true codex,true');
  expect(await named(`route=dedicated&policy=${policy}`)).toBe('openclaw,true codex,false');
  const asNamed = await api.ok('POST ~/policies', { name: 'same', text: defaultPolicyText() });
  const hostsUnder = async (search: string) => (await read(`coverage?route=dedicated${search}`)).data.hosts;
  expect(await hostsUnder('')).toEqual(await hostsUnder(`&policy=${api.namespaceId}/${asNamed.id}`));
  expect((await read('rules')).data['effect_not_applied.end_turn'].what).toContain('ended the turn');
});

test("the playground starts none of a policy's programs, and has none of the control plane's variables", async () => {
  const { api, read } = await startFleetConsole();
  const mark = join(scratchFolder(), 'started');
  const events = { 'tool.before': eventOf([stepOf('own', 'block', ['block'], 'block'), GUARD_STEP]) };
  const text = fleetPolicy({ providers: { own: providerOf(['/usr/bin/touch', mark]) }, events });
  const policy = `${api.namespaceId}/${(await api.ok('POST ~/policies', { name: 'own', text })).id}`;
  const { data } = await read('check', KEY, { command: 'git reset --hard; echo "$PATH"', policy });
  expect(data).toMatchObject({ verdict: 'blocked', rule: 'git.reset-hard', skipped: ['own'] });
  expect(JSON.stringify(data)).not.toContain(process.env.PATH);
  expect(existsSync(mark)).toBe(false);
});
