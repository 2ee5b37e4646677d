import { afterAll, expect, it, onTestFinished } from 'vitest';
import { startServer } from '../../src/fleet/server.ts';
import { Api, startPlane } from '../fleet/support/api.ts';
import { Machine } from '../fleet/support/machine.ts';
import { describeStore } from '../fleet/support/store-suite.ts';
import { startPostgres } from './support/postgres.ts';

const postgres = await startPostgres();
afterAll(postgres.stop);

describeStore(postgres.fresh);

it('shares deployments between replicas, and activates each once', async () => {
  const one = await startPlane({ database: await postgres.fresh() });
  const other = await startServer(one.settings);
  onTestFinished(other.close);
  const agents = await Promise.all(Array.from({ length: 20 }, (_, index) => one.api.createAgent(`agent ${index}`)));
  const ended = await Promise.all(
    agents.map((agent, index) => (index % 2 ? one.api : one.api.at(other.url)).deploy(agent)),
  );
  expect(ended.map(({ status }) => status)).toEqual(Array(20).fill('succeeded'));
  expect(one.driver.calls.filter((call) => call.startsWith('activate'))).toHaveLength(20);
});

it('is served by the command line, which outlives the loss of its connections', async () => {
  const env = { REINS_DATABASE_URL: await postgres.fresh(), REINS_API_KEY: 'given' };
  const { url } = await new Machine().serve({}, env);
  const api = await new Api(url, 'given').inNewNamespace();
  await postgres.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname LIKE 'fleet%'");
  await expect.poll(() => api.status('POST ~/secrets', { name: 'a', value: 'b' })).toBe(201);
  await expect(new Machine().serve({}, env)).rejects.toThrow('under another key');
});
