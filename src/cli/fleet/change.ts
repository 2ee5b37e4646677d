import { visible } from '../../diagnostics/render.ts';
import type { agentView, revisionView, View } from '../../fleet/views.ts';
import { type ClientOptions, FleetClient } from './client.ts';
import { awaitAgent, awaitDeployment, conclude, type WaitOptions } from './progress.ts';

type Agent = View<typeof agentView>;

export async function stop(name: string, options: WaitOptions): Promise<number> {
  const client = new FleetClient(options);
  const path = await client.pathOf('agents', name);
  const asked = await client.call<Agent>('POST', `${path}/stop`);
  const isOver = ({ runtime, desiredRuntimeState }: Agent) =>
    runtime.state === 'stopped' || desiredRuntimeState === 'running';
  const agent = (options.wait && (await awaitAgent(client, path, isOver))) || asked;
  if (!options.json)
    console.log(visible(`${name}: ${agent.runtime.state === 'stopped' ? 'stopped' : 'asked to stop'}`));
  return conclude({ agent }, [], options);
}

export async function rollback(name: string, options: WaitOptions & { to?: number }): Promise<number> {
  const client = new FleetClient(options);
  const path = await client.pathOf('agents', name);
  const revision = await client.call<View<typeof revisionView>>('POST', `${path}/rollback`, { revision: options.to });
  if (!options.json) console.log(visible(`${name}: revision ${revision.revision} is a copy of ${revision.rollbackOf}`));
  const faults = options.wait ? await awaitDeployment(client, name, `${path}/deployments/${revision.id}`, options) : [];
  return conclude({ revision }, faults, options);
}

export async function remove(kind: string, name: string, options: WaitOptions): Promise<number> {
  const client = new FleetClient(options);
  const path = await client.pathOf(kind, name);
  await client.call('DELETE', path);
  if (kind === 'agents' && options.wait) await awaitAgent(client, path, () => false);
  const outcome = kind === 'keys' ? 'revoked' : kind === 'agents' && !options.wait ? 'being deleted' : 'deleted';
  if (!options.json) console.log(visible(`${name}: ${outcome}`));
  return conclude({}, [], options);
}

export async function createKey(name: string, options: ClientOptions & { access: string }): Promise<number> {
  const client = new FleetClient(options);
  const namespace = options.namespace === undefined ? undefined : await client.find('/namespaces', options.namespace);
  const body = { name, access: options.access, namespaceId: namespace?.id };
  const made = await client.call<{ key: string }>('POST', '/keys', body);
  console.log(options.json ? JSON.stringify(made) : made.key);
  return 0;
}

export async function printToken(name: string, options: ClientOptions): Promise<number> {
  const client = new FleetClient(options);
  const given = await client.call<{ token: string }>('POST', `${await client.pathOf('agents', name)}/token`, {});
  console.log(options.json ? JSON.stringify(given) : given.token);
  return 0;
}
