import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { addressOf } from '../../src/fleet/api/route.ts';
import { ROUTES } from '../../src/fleet/api/routes.ts';
import { startServer } from '../../src/fleet/server.ts';
import { eventOf, GUARD_STEP, providerOf, stepOf } from '../support/policy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { fleetPolicy, KEY, type Sent, startPlane, valuesOf } from './support/api.ts';
import { MemoryDriver } from './support/memory-driver.ts';

const CANARY = 'c4n4ry9z';
const SOME_ID = 'agt_00000000-0000-4000-8000-000000000000';

const callOf = (route: (typeof ROUTES)[number]) => route.at.replace(/:(id|part)/g, SOME_ID);

it('needs a key for every call but health, and a write key for every change', async () => {
  const { api } = await startPlane();
  const reader = api.withKey((await api.ok('POST /keys', { name: 'reader', access: 'read' })).key);
  expect(await api.withKey('').status('GET /healthz')).toBe(200);
  for (const at of [...ROUTES.map(callOf), 'GET /openapi.json', 'GET /nothing']) {
    expect([await api.withKey('').status(at), await api.withKey('wrong').status(at)], at).toEqual([401, 401]);
  }
  for (const route of ROUTES) {
    expect((await reader.status(callOf(route))) === 403, route.at).toBe(
      route.changes || /^GET .*\/(keys|blocks)$/.test(route.at),
    );
  }
});

it('revokes a key at once, but never the last that can make others', async () => {
  const { api } = await startPlane();
  const [first] = await api.ok('GET /keys');
  expect(await api.status(`DELETE /keys/${first.id}`)).toBe(409);
  const second = api.withKey((await api.ok('POST /keys', { name: 'second', access: 'write' })).key);
  await second.ok(`DELETE /keys/${first.id}`);
  expect(await api.status('GET /namespaces')).toBe(401);
  expect((await second.send('GET /keys')).text).not.toMatch(/hash|reins_/);
});

it('keeps a limited key, and every reference, inside a Namespace', async () => {
  const { api, driver } = await startPlane();
  const other = await api.inNewNamespace('other');
  const limit = { name: 'team', access: 'write', namespaceId: api.namespaceId };
  const { key } = await api.ok('POST /keys', limit);
  const limited = api.withKey(key);
  const secret = await other.ok('POST ~/secrets', { name: 'theirs', value: CANARY });
  const policy = await other.ok('POST ~/policies', { name: 'theirs', text: fleetPolicy() });
  const theirs = await other.createAgent();
  const agent = await limited.createAgent();

  for (const route of ROUTES.filter(({ at }) => at.includes('~'))) {
    expect(await other.withKey(key).status(callOf(route)), route.at).toBe(403);
  }
  expect(await limited.status('POST /apply', { apiVersion: 'reins/v1alpha1', namespace: 'other' })).toBe(403);
  expect(await limited.status('POST /keys', limit)).toBe(403);
  expect(await limited.ok('GET /namespaces')).toMatchObject([{ name: 'team' }]);
  expect((await limited.send('GET /audit')).text).not.toContain(other.namespaceId);
  expect(await api.status(`GET ${theirs}`)).toBe(404);
  for (const source of [secret.ref, { ...secret.ref, namespaceId: api.namespaceId }]) {
    expect(await api.status('POST ~/configurations', { values: {}, secretBindings: { A: { source } } })).toBe(400);
  }
  expect(await api.status(`PATCH ${agent}`, { policyId: policy.id })).toBe(400);
  expect(
    await api.status(`PATCH ${agent}`, { configurationId: (await other.ok(`GET ${theirs}`)).configurationId }),
  ).toBe(400);
  await api.ok(`PATCH ${agent}`, {
    harnessAuth: { method: 'api_key', source: { ...secret.ref, namespaceId: api.namespaceId } },
  });
  expect(await api.status(`POST ${agent}/deploy`)).toBe(409);

  driver.isolatesNamespaces = false;
  expect(await api.status('POST /keys', limit)).toBe(409);
  expect(await limited.status(`POST ${agent}/stop`)).toBe(403);
  await api.ok('POST /keys', { ...limit, access: 'read' });
});

it('never returns a Secret, and keeps neither it nor a key in the clear', async () => {
  const { api, driver, settings } = await startPlane();
  const created = await api.send('POST ~/secrets', { name: 'model', value: CANARY });
  const agent = await api.createAgent('helper', { harnessAuth: { method: 'api_key', source: created.data.ref } });
  await api.deploy(agent);
  expect([...driver.running.values()][0]?.secrets).toEqual({ ANTHROPIC_API_KEY: CANARY });

  const reads = ['~/secrets', `~/secrets/${created.data.id}`, agent, '~/agents', `${agent}/revisions`, '/audit'];
  const replies = await Promise.all(reads.map((path) => api.send(`GET ${path}`)));
  const refused = await api.send('POST ~/secrets', { name: 'model', value: `${CANARY}\0`, [CANARY]: null });
  expect([created, refused, ...replies].map(({ text }) => text).join()).not.toMatch(/c4n4ry9z|sealed/i);
  const folder = dirname(settings.database);
  const stored = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'latin1'));
  expect(stored.join()).toContain('helper');
  expect(stored.join()).not.toMatch(new RegExp(`${CANARY}|${KEY}`));

  await expect(startServer({ ...settings, secretKey: Buffer.alloc(32) })).rejects.toThrow('another key');
  const elsewhere = Object.assign(new MemoryDriver(), { site: 'elsewhere' });
  await expect(startServer({ ...settings, driver: elsewhere })).rejects.toThrow('somewhere else');
});

it('audits each change and refusal, and no read or dry run', async () => {
  const { api } = await startPlane();
  const { data, meta } = await api.send('POST ~/secrets', { name: 'a', value: 'b' });
  await api.send('POST ~/secrets', { name: 'a', value: 'b' });
  await api.ok('POST ~/secrets?dryRun=true', { name: 'dry', value: 'b' });
  expect(await api.ok('GET ~/secrets')).toHaveLength(1);
  await api.withKey('wrong').send('GET ~/agents');
  const { data: rows, meta: page } = await api.send('GET ~/audit?limit=2');
  expect([...rows, ...(await api.ok(`GET ~/audit?after=${page.next}`))]).toMatchObject([
    { action: 'agent.list', outcome: 'UNAUTHENTICATED', actor: null },
    { action: 'secret.create', outcome: 'RESOURCE_CONFLICT' },
    {
      action: 'secret.create',
      outcome: 'ok',
      target: data.id,
      requestId: meta.requestId,
      actor: expect.stringMatching('key_'),
    },
  ]);
});

it('refuses bodies that are malformed, too large or too deep', async () => {
  const { api } = await startPlane();
  const send = (body: unknown) => api.send('POST ~/configurations', body);
  for (const body of ['', '{', '[]', 'null', `{"values": ${CANARY}}`, Buffer.from('{"name":"\xff"}', 'latin1')]) {
    const { status, text } = await send(body);
    expect([status, text.includes(CANARY)]).toEqual([400, false]);
  }
  const deep = await send(`{"values":{"a":${'['.repeat(200_000)}${']'.repeat(200_000)}}}`);
  expect(deep.error.details).toMatchObject([{ path: '/values', code: 'TOO_DEEP' }]);
  expect((await send({ values: {}, other: 1, kind: 7 })).error.details).toMatchObject([
    { path: '/kind', code: 'INVALID_VALUE' },
    { path: '/other', code: 'UNKNOWN_FIELD' },
  ]);
  expect((await send(`{"values":{"__proto__":${'['.repeat(200_000)}${']'.repeat(200_000)}}}`)).status).toBe(400);
  const large = JSON.stringify({ values: { a: 'x'.repeat(5 << 20) } });
  expect((await send(large)).status).toBe(413);
  const unmeasured = {
    method: 'POST',
    headers: { 'x-api-key': KEY },
    body: new Blob([large]).stream(),
    duplex: 'half',
  } as const;
  expect((await fetch(`${api.url}/namespaces`, unmeasured)).status).toBe(413);
  expect(await api.ok('GET ~/configurations')).toEqual([]);
  expect((await send('\uFEFF{\r\n"values": {}}\r\n')).status).toBe(201);
});

it('answers any body on any call without failing', async () => {
  const { api } = await startPlane();
  const id = (await api.createAgent()).split('/').at(-1) ?? '';
  const field = fc.constantFrom(
    'name',
    'values',
    'text',
    'template',
    'configuration',
    'harnessAuth',
    'revision',
    'value',
  );
  const body = fc.dictionary(field, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const routes = ROUTES.filter((route) => route.body);
  const property = fc.asyncProperty(fc.constantFrom(...routes), body, async ({ at }, sent) => {
    expect(await api.status(at.replace(':id', id), sent)).toBeLessThan(500);
  });
  await fc.assert(property, { seed: 6, numRuns: 150 });
});

it('pages a list, and finds by name', async () => {
  const { api } = await startPlane();
  for (const name of ['c', 'a & b', 'b']) await api.ok('POST ~/secrets', { name, value: 'x' });
  const { data, meta } = await api.send('GET ~/secrets?limit=2');
  const rest = await api.send(`GET ~/secrets?limit=2&after=${meta.next}`);
  expect([...data, ...rest.data].map(({ name }: Sent) => name)).toEqual(['a & b', 'b', 'c']);
  expect(rest.meta.next).toBeUndefined();
  expect(await api.ok('GET ~/secrets?name=a+%26+b')).toHaveLength(1);
  expect(await api.status('GET ~/secrets?limit=1001')).toBe(400);
});

it('keeps omitted fields, and deletes nothing that is in use', async () => {
  const { api } = await startPlane();
  const { ref } = await api.ok('POST ~/secrets', { name: 'a', value: 'b' });
  const policy = await api.ok('POST ~/policies', { name: 'strict', text: fleetPolicy() });
  const agent = await api.createAgent('helper', { policyId: policy.id });
  const configuration = `~/configurations/${(await api.ok(`GET ${agent}`)).configurationId}`;
  await api.ok(`PATCH ${configuration}`, { values: {}, secretBindings: { A: { source: ref } } });
  expect((await api.ok(`PATCH ${configuration}`, { values: {} })).secretBindings).toEqual({ A: { source: ref } });
  expect(await api.ok(`PATCH ${agent}`, { harnessAuth: null })).toMatchObject({
    harnessAuth: null,
    policyId: policy.id,
  });
  expect(await api.status(`PATCH ${agent}`, { expectedGeneration: 1 })).toBe(409);

  const used = [configuration, `~/policies/${policy.id}`];
  for (const path of [...used, '~']) expect(await api.status(`DELETE ${path}`)).toBe(409);
  expect(await api.status(`DELETE ${agent}`)).toBe(202);
  await expect.poll(() => api.status(`GET ${agent}`)).toBe(404);
  for (const path of [...used, `~/secrets/${ref.id}`, '~']) expect(await api.status(`DELETE ${path}`)).toBe(204);
  expect(await api.status('GET ~/agents')).toBe(404);
});

it('launches a Preset, with its password as a Secret, or stores nothing', async () => {
  const { api } = await startPlane();
  const template = {
    variables: { model: { type: 'string' }, key: { type: 'password' } },
    agent: { harnessAuth: { method: 'api_key', secret: '{{ vars.key }}' } },
    configuration: { values: { agents: { defaults: { model: '{{ vars.model }}' } } } },
  };
  const launch = `POST ~/presets/${(await api.ok('POST ~/presets', { name: 'base', template })).id}/launch`;
  expect(await api.status(launch, { name: 'a', variables: { model: 'no-provider', key: CANARY } })).toBe(400);
  expect(await api.status(launch, { variables: { model: 'anthropic/m', key: CANARY } })).toBe(400);
  expect([...(await api.ok('GET ~/secrets')), ...(await api.ok('GET ~/configurations'))]).toEqual([]);
  const agent = await api.ok(launch, { name: 'a', variables: { model: 'anthropic/m', key: CANARY } });
  expect(agent.harnessAuth).toEqual({ method: 'api_key', source: (await api.ok('GET ~/secrets'))[0].ref });
});

it('checks a policy without starting its providers', async () => {
  const { api } = await startPlane();
  const folder = scratchFolder();
  const providers = { own: providerOf(['touch', join(folder, 'ran')]) };
  const events = { 'tool.before': eventOf([stepOf('own', 'check', ['block'], 'block')]) };
  await api.ok('POST ~/policies', { name: 'own', text: fleetPolicy({ providers, events }) });
  expect(readdirSync(folder)).toEqual([]);

  const refused = {
    '/spec/agents/openclaw': fleetPolicy({ agents: { openclaw: { adapter: 'openclaw', argv: ['sh'] } } }),
    '/spec/daemon': fleetPolicy({ daemon: { startup: 'external' } }),
    '/spec/events/session.start/required': fleetPolicy({
      events: {
        'session.start': eventOf([{ ...GUARD_STEP, effects: ['observe'], on_error: 'report' }], { required: true }),
      },
    }),
    '/apiVersion': 'kind: AWConfiguration',
  };
  for (const [path, text] of Object.entries(refused)) {
    expect((await api.send('POST ~/policies', { name: 'bad', text })).error.details[0].path).toBe(path);
  }
});

it("refuses to deploy settings that would switch off Reins's plugin", async () => {
  const { api } = await startPlane();
  const agent = await api.createAgent('helper', {}, { ...valuesOf(), plugins: { enabled: false } });
  expect((await api.send(`POST ${agent}/deploy`)).error.message).toMatch(/^plugins\.enabled/);
  expect(await api.ok(`GET ${agent}/revisions`)).toEqual([]);
});

it('describes every call in OpenAPI, truly', async () => {
  const { api } = await startPlane();
  const { paths } = JSON.parse((await api.send('GET /openapi.json')).text);
  for (const route of ROUTES) {
    const { method, path } = addressOf(route);
    expect(paths[path.replace(/:(\w+)/g, '{$1}')][method.toLowerCase()].operationId).toBe(route.action);
  }
  const agent = await api.createAgent();
  await api.deploy(agent);
  const { schema } = paths['/namespaces/{namespaceId}/agents/{id}'].get.responses[200].content['application/json'];
  const fits = new Ajv2020().compile(schema);
  expect(fits(JSON.parse((await api.send(`GET ${agent}`)).text))).toBe(true);
  expect(fits(JSON.parse((await api.send('GET ~')).text))).toBe(false);
});
