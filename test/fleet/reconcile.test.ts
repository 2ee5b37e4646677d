import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { openInstallation } from '../../src/fleet/admission/index.ts';
import { startServer } from '../../src/fleet/server.ts';
import { CODEX } from '../admission/support.ts';
import { fleetPolicy, type Sent, startPlane, valuesOf } from './support/api.ts';

it.each([
  ['unpreparable', 'NO_IMAGE', 1],
  ['crash', 'RUNTIME_START_FAILED', 3],
  ['hang', 'CONVERGENCE_DEADLINE_EXCEEDED', 3],
  ['other-policy', 'CONVERGENCE_DEADLINE_EXCEEDED', 3],
])('keeps the first revision, and its Secret, when the next is %s', async (behaviour, code, activations) => {
  const { api, driver } = await startPlane({ timing: { readyWithinMs: 1000 } });
  const { id, ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'first' });
  const agent = await api.createAgent('helper', { harnessAuth: { method: 'api_key', source } });
  const { deploymentId } = await api.deploy(agent);
  await api.ok(`PATCH ~/secrets/${id}`, { value: 'second' });
  expect(await api.deploy(agent, valuesOf(behaviour))).toMatchObject({ status: 'failed', error: { code } });
  expect(await api.ok(`GET ${agent}`)).toMatchObject({ activeRevisionId: deploymentId, runtime: { state: 'ready' } });
  expect([...driver.running.values()]).toMatchObject([
    { revision: { id: deploymentId }, secrets: { ANTHROPIC_API_KEY: 'first' } },
  ]);
  expect(driver.calls.filter((call) => call.startsWith('activate'))).toHaveLength(activations);
});

it('leaves nothing running after a first deploy that fails, and says why until it is stopped', async () => {
  const { api, driver } = await startPlane();
  const agent = await api.createAgent();
  const { status, error } = await api.deploy(agent, valuesOf('crash'));
  expect([status, driver.running.size]).toEqual(['failed', 0]);
  await expect.poll(() => driver.calls.at(-1)).toMatch(/^retire/);
  expect((await api.ok(`GET ${agent}`)).runtime).toEqual({ state: 'stopped', error });
  await api.ok(`POST ${agent}/stop`);
  await expect.poll(async () => (await api.ok(`GET ${agent}`)).runtime).toEqual({ state: 'stopped' });
});

it('tries a back end again, and is idle once all is done', async () => {
  const { api, driver, reported } = await startPlane();
  const agent = await api.createAgent();
  driver.outages = 3;
  expect(await api.deploy(agent)).toMatchObject({ status: 'succeeded' });
  expect(reported.splice(0)).toHaveLength(3);
  await expect.poll(() => driver.calls.at(-1)).toMatch(/^retire/);
  const calls = driver.calls.length;
  await sleep(200);
  expect(driver.calls).toHaveLength(calls);
});

it('names an outage, backs off, and vouches for no Agent meanwhile', async () => {
  const { api, driver, reported } = await startPlane({ timing: { readyWithinMs: 500 } });
  const agent = await api.createAgent();
  const { deploymentId } = await api.deploy(agent);
  const { key: reader } = await api.ok('POST /keys', { name: 'scraper', access: 'read' });
  const metrics = async (key: string) => (await fetch(`${api.url}/metrics`, { headers: { 'x-api-key': key } })).text();
  expect(await metrics(reader)).toContain('reins_agent_hooks_live{fleet_namespace="team",agent="helper"} 1');
  expect(await metrics('')).not.toContain('helper');
  const { namespaceId } = await api.inNewNamespace('elsewhere');
  const { key: limited } = await api.ok('POST /keys', { name: 'limited', access: 'read', namespaceId });
  expect(await metrics(limited)).toMatch(/^(?!.*helper).*reins_agent_hooks_live/s);

  const error = { code: 'COMPUTE_UNAVAILABLE', message: 'The back end does not answer.' };
  driver.outages = Number.POSITIVE_INFINITY;
  await driver.changed((await api.ok(`GET ${agent}`)).id);
  await api.until(agent, { runtime: { state: 'unknown', error } });
  expect(await metrics(reader)).toContain('agent="helper"} 0');
  expect(await api.send(`GET ${agent}/calls`)).toMatchObject({ status: 503, error: { message: error.message } });
  const startedAt = Date.now();
  reported.length = 0;
  expect(await api.deploy(agent, valuesOf('second'))).toMatchObject({ status: 'failed', error });
  expect(reported.length).toBeLessThan(Math.log2(Date.now() - startedAt) * 3);

  driver.outages = 0;
  await api.until(agent, { activeRevisionId: deploymentId, runtime: { state: 'ready', livePolicy: { version: 0 } } });

  driver.outages = Number.POSITIVE_INFINITY;
  await api.ok(`DELETE ${agent}`);
  await api.until(agent, { status: 'deleting', runtime: { error } });
  expect(await api.status(`GET ${agent}/calls`)).toBe(409);
  driver.outages = 0;
  await expect.poll(() => api.status(`GET ${agent}`)).toBe(404);
  reported.length = 0;
});

it('starts again, at its own start, what the Compute has lost', async () => {
  const { api, driver, settings } = await startPlane();
  const { deploymentId } = await api.deploy(await api.createAgent());
  await expect.poll(() => driver.calls.at(-1)).toMatch(/^retire/);
  driver.running.clear();
  onTestFinished((await startServer(settings)).close);
  await expect.poll(() => [...driver.running.values()]).toMatchObject([{ revision: { id: deploymentId } }]);
});

it('lets a later deploy or a stop take the place of one under way', async () => {
  const { api, driver } = await startPlane();
  const agent = await api.createAgent('helper', {}, valuesOf('hang'));
  const first = await api.ok(`POST ${agent}/deploy`);
  await api.until(`${agent}/deployments/${first.id}`, { progress: 'starting' });
  expect(await api.deploy(agent, valuesOf())).toMatchObject({ status: 'succeeded', revision: 2 });
  await api.setValues(agent, valuesOf('hang'));
  await Promise.all([1, 2, 3].map(() => api.ok(`POST ${agent}/deploy`)));
  await api.ok(`POST ${agent}/stop`);
  await expect.poll(async () => (await api.ok(`GET ${agent}`)).activeRevisionId).toBeUndefined();
  expect(driver.running.size).toBe(0);
  const outcomes = (await api.ok(`GET ${agent}/deployments`)).map(({ error, status }: Sent) => error?.code ?? status);
  expect(outcomes).toEqual(['SUPERSEDED', 'succeeded', 'SUPERSEDED', 'SUPERSEDED', 'SUPERSEDED']);
});

it('rolls back to the revision that served before, as a new one', async () => {
  const { api } = await startPlane();
  const agent = await api.createAgent('helper', {}, valuesOf('one'));
  await api.deploy(agent);
  expect(await api.status(`POST ${agent}/rollback`)).toBe(409);
  await api.deploy(agent, valuesOf('crash'));
  await api.deploy(agent, valuesOf('three'));
  const copy = await api.ok(`POST ${agent}/rollback`);
  expect(copy).toMatchObject({ revision: 4, rollbackOf: 1, configuration: valuesOf('one') });
  expect(await api.ended(agent, copy.id)).toMatchObject({ status: 'succeeded' });
  expect(await api.ok(`POST ${agent}/rollback`, { revision: 3 })).toMatchObject({ configuration: valuesOf('three') });
  expect(await api.status(`POST ${agent}/rollback`, { revision: 9 })).toBe(400);
});

it('reloads a policy on one Agent first, halts there on a failure, and restarts none', async () => {
  const { api, driver } = await startPlane();
  const { id: policyId } = await api.ok('POST ~/policies', { name: 'strict', text: fleetPolicy() });
  const policy = `~/policies/${policyId}`;
  for (const name of ['a', 'b', 'c', 'd', 'e']) await api.deploy(await api.createAgent(name, { policyId }));
  const live = async () => (await api.ok('GET ~/agents')).map(({ runtime }: Sent) => runtime.livePolicy.version);
  const called = (name: string) => new Set(driver.calls.filter((call) => call.startsWith(name)));
  driver.calls.length = 0;

  await api.ok(`PATCH ${policy}`, { text: `${fleetPolicy()}\n# REFUSE` });
  await api.until(policy, { version: 2, rollout: { status: 'halted', error: { message: 'a: Its provider failed.' } } });
  expect(called('reload').size).toBe(1);
  expect(await live()).toEqual([1, 1, 1, 1, 1]);

  await api.ok(`PATCH ${policy}`, { text: `${fleetPolicy()}\n# Better.`, expectedVersion: 2 });
  await api.until(policy, { version: 3, rollout: { status: 'succeeded' } });
  expect(await live()).toEqual([3, 3, 3, 3, 3]);
  expect(await api.ok(`GET ${policy}/versions`)).toMatchObject([{ version: 1 }, { version: 2 }, { version: 3 }]);

  const agent = `~/agents/${(await api.ok('GET ~/agents'))[0].id}`;
  await api.ok(`PATCH ${agent}`, { policyId: null });
  await api.until(agent, { isReloading: false, runtime: { livePolicy: { name: 'default' } } });
  expect(called('activate').size).toBe(0);
});

it('provisions once for each requestId', async () => {
  const { api } = await startPlane({ installation: openInstallation({ compute: 'kubernetes' }) });
  const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'dummy' });
  const agent = { name: 'helper', executionMode: 'dedicated', harnessAuth: { method: 'api_key', source } };
  const request = { ...agent, requestId: 'once', configuration: { kind: 'agent', values: CODEX } };
  const reordered = Object.fromEntries(Object.entries(request).reverse());
  const [one, two] = await Promise.all([request, reordered].map((body) => api.ok('POST ~/agents/provision', body)));
  expect(two.provisioning.workId).toBe(one.provisioning.workId);
  await api.until(one.provisioning.url, { provisioning: { status: 'succeeded' } });
  expect(await api.status('POST ~/agents/provision', { ...request, name: 'other' })).toBe(409);
  expect(await api.status('POST ~/agents/provision', { ...request, requestId: 'name is taken' })).toBe(409);
  expect(await api.ok('GET ~/configurations')).toHaveLength(1);
});
