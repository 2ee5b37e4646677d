// What every driver must do, shown with the real launcher, daemon and plugin around the stand-in gateway.
import { expect, it } from 'vitest';
import { openInstallation } from '../../../src/fleet/admission/index.ts';
import type { InstallationSettings } from '../../../src/fleet/admission/installation-settings.ts';
import type { RuntimeDriver } from '../../../src/fleet/compute/driver.ts';
import { eventOf, providerOf, stepOf } from '../../support/policy.ts';
import { type Api, fleetPolicy, RUNTIME, startPlane, valuesOf } from './api.ts';
import { askGateway } from './machine.ts';

export interface Backend {
  /** Its `openclaw` is gateway.mjs. */
  readonly driver: RuntimeDriver;
  readonly installation: InstallationSettings;
  readonly auth: 'api_key' | 'runtime';
  /** The URL at which this process reaches the Agent's gateway, if that is not its endpoint. */
  reach?(agentId: string, endpoint: string): Promise<string>;
  /** The name of everything that the back end holds for any Agent. */
  inventory(): Promise<string[]>;
  /** All that shows without reading a Secret: arguments, labels, ConfigMaps, unit files, the back end's own logs. */
  exposed(): Promise<string>;
}

/** As people write them: with quotes, a line break and what a shell would act on. */
const SECRETS = { model: 'c4n4ry-m0del', bound: 'c4n4ry "b0und" $(true) \\ \'one\'\nc4n4ry %h línea' };
const SOUL = 'Be brief: $(true) `true` "ünïcode" \'%s\'';
const DANGEROUS = 'git push --force origin main';
const REPEATED = ['prepare', 'activate', 'reload', 'retire', 'stop', 'delete'];
const PATIENCE = { timeout: 120_000, interval: 100 };

/** Makes each changing call twice, as a control plane does that dies after the first. */
function stuttering(driver: RuntimeDriver): RuntimeDriver {
  return new Proxy(driver, {
    get(_, name: keyof RuntimeDriver) {
      const member = driver[name];
      if (typeof member !== 'function') return member;
      const call = (...args: unknown[]) => Reflect.apply(member, driver, args);
      return REPEATED.includes(name) ? (...args: unknown[]) => call(...args).then(() => call(...args)) : call;
    },
  });
}

async function createAgents(api: Api, { auth }: Backend) {
  const secret = async (name: keyof typeof SECRETS) =>
    (await api.ok('POST ~/secrets', { name, value: SECRETS[name] })).ref;
  const harnessAuth = auth === 'runtime' ? RUNTIME : { method: auth, source: await secret('model') };
  const { id: policyId } = await api.ok('POST ~/policies', { name: 'own', text: fleetPolicy({ events: {} }) });
  const fields = { harnessAuth, policyId, initialWorkspaceFiles: { 'SOUL.md': SOUL } };
  const agent = await api.createAgent('helper; $(true) "ü"', fields);
  const secretBindings = { BOUND_SECRET: { source: await secret('bound') } };
  const { configurationId } = await api.ok(`GET ${agent}`);
  await api.ok(`PATCH ~/configurations/${configurationId}`, { values: valuesOf(), secretBindings });
  return { agent, other: await api.createAgent('other', { harnessAuth }), policy: `~/policies/${policyId}` };
}

export function describeDriver(name: string, open: () => Promise<Backend>): void {
  it(`${name} keeps the contract of a driver`, async () => {
    const backend = await open();
    const installation = openInstallation(backend.installation);
    const { api } = await startPlane({ driver: stuttering(backend.driver), installation, timing: { pollMs: 100 } });
    const { agent, other, policy } = await createAgents(api, backend);
    const until = (path: string, expected: object) =>
      expect.poll(() => api.ok(`GET ${path}`), PATIENCE).toMatchObject(expected);
    const deploy = async (path: string, values?: object) => {
      if (values) await api.setValues(path, values);
      return api.ended(path, (await api.ok(`POST ${path}/deploy`)).id, PATIENCE.timeout);
    };
    const url = async (path = agent) => {
      const { id, runtime } = await api.ok(`GET ${path}`);
      return backend.reach?.(id, runtime.endpoint) ?? runtime.endpoint;
    };
    const ask = async (command?: string) => askGateway(await url(), command);
    const soul = async (body = '') => (await fetch(`${await url()}/soul`, { method: 'POST', body })).text();
    const blockedCalls = async () => (await api.ok(`GET ${agent}/calls?verdict=blocked`)).length;
    const hooksLive = async () => {
      const metrics = await fetch(`${api.url}/metrics`, { headers: { authorization: `Bearer ${api.key}` } });
      return /^reins_agent_hooks_live\{.*agent="helper; \$\(true\) \\"ü\\""\} (\d)$/m.exec(await metrics.text())?.[1];
    };

    expect(await deploy(other)).toMatchObject({ status: 'succeeded' });
    const [before, bystander] = [await backend.inventory(), await askGateway(await url(other))];
    expect(await api.ok(`GET ${agent}/calls`)).toEqual([]);

    // It runs under its policy, with its files and Secrets, which show nowhere else.
    expect(await deploy(agent)).toMatchObject({ status: 'succeeded' });
    const first = await ask(DANGEROUS);
    expect([first.blocked, first.env.BOUND_SECRET, await soul(), await hooksLive()]).toEqual([
      false,
      SECRETS.bound,
      SOUL,
      '1',
    ]);
    if (backend.auth === 'api_key') expect(first.env.ANTHROPIC_API_KEY).toBe(SECRETS.model);
    const { lines, cursor } = await api.ok(`GET ${agent}/logs`);
    const greeting = expect.stringMatching(/^gateway serve with .* and •••$/);
    expect(lines).toContainEqual(greeting);
    expect((await api.ok(`GET ${agent}/logs?${new URLSearchParams({ cursor })}`)).lines).not.toContainEqual(greeting);
    expect((await api.ok(`GET ${agent}/logs?tail=1`)).lines).toEqual(lines.slice(-1));
    expect(`${lines}${await backend.exposed()}`).not.toContain('c4n4ry');
    await soul('Edited.');

    // A policy is reloaded in the same process, and a person can answer a block.
    await api.ok(`PATCH ${policy}`, { text: fleetPolicy() });
    await until(policy, { rollout: { status: 'succeeded' } });
    expect(await ask(DANGEROUS)).toMatchObject({ blocked: true, run: first.run });
    const [block] = await api.ok(`GET ${agent}/blocks`);
    expect(block).toMatchObject({ shown: DANGEROUS });
    await api.ok(`POST ${agent}/blocks/${block.id}/allow`, {});
    expect([(await ask(DANGEROUS)).blocked, (await ask(DANGEROUS)).blocked]).toEqual([false, true]);
    expect(await api.status(`POST ${agent}/blocks/${block.id}/allow`, {})).toBe(404);

    // A gateway that ends is started again, under the policy that it was last given.
    await fetch(`${await url()}/exit`).catch(() => {});
    await until(agent, { runtime: { state: 'ready', restarts: 1, livePolicy: { version: 2 } } });
    const restarted = await ask(DANGEROUS);
    expect([restarted.blocked, restarted.run === first.run]).toEqual([true, false]);

    // A policy that fails there is not taken, and its deploy does not disturb what serves.
    const events = { 'tool.before': eventOf([stepOf('broken', 'check', ['block'], 'block')]) };
    await api.ok(`PATCH ${policy}`, { text: fleetPolicy({ providers: { broken: providerOf(['false']) }, events }) });
    await until(policy, { rollout: { status: 'halted', error: { code: 'POLICY_REFUSED' } } });
    expect(await deploy(agent)).toMatchObject({ error: { code: 'POLICY_REFUSED' }, warnings: [] });
    expect(await ask(DANGEROUS)).toMatchObject({ blocked: true, run: restarted.run });
    await api.ok(`PATCH ${policy}`, { text: fleetPolicy() });
    await until(policy, { rollout: { status: 'succeeded' } });

    // A revision that fails gives way to the one before it. Workspace and audit outlive both.
    const failed = await deploy(agent, valuesOf('crash'));
    expect(failed).toMatchObject({ error: { code: 'RUNTIME_START_FAILED' }, warnings: [] });
    expect((await api.ok(`GET ${agent}/logs`)).lines).toContainEqual(expect.stringContaining('gateway crash'));
    expect(await ask()).toMatchObject({ behaviour: 'serve' });
    expect([await soul(), await blockedCalls()]).toEqual(['Edited.', 4]);

    await api.ok(`POST ${agent}/stop`);
    await until(agent, { runtime: { state: 'stopped' } });
    expect(await backend.driver.status(await api.ok(`GET ${agent}`))).toMatchObject({ state: 'stopped' });
    expect([await blockedCalls(), await hooksLive()]).toEqual([4, undefined]);
    expect(await deploy(agent, valuesOf('second'))).toMatchObject({ status: 'succeeded' });
    expect([(await ask()).behaviour, await soul()]).toEqual(['second', 'Edited.']);

    // Deleting removes all that was made for it, and nothing else.
    await api.ok(`DELETE ${agent}`);
    await expect.poll(() => api.status(`GET ${agent}`), PATIENCE).toBe(404);
    await expect.poll(async () => (await backend.inventory()).sort(), PATIENCE).toEqual(before.sort());
    expect((await askGateway(await url(other))).run).toBe(bystander.run);
    await api.ok(`DELETE ${other}`);
    await expect.poll(() => backend.inventory(), PATIENCE).toEqual([]);
  }, 900_000);
}
