// An Agent's port is claimed by an empty volume of that number. Of several who make it at once, the Engine takes one.
import { sha256 } from '../../../config/source.ts';
import { type AgentRef, ComputeFailure } from '../driver.ts';
import type { Client } from './client.ts';
import { type Labelled, labelsOf, ownerFor, ownerOf } from './names.ts';
import { listVolumes, removeVolumes } from './volumes.ts';

/** Below the ports that the system hands out, and those of the local Compute. */
const PORTS = { first: 12_000, count: 6000 };

/** The same each time. A search for a new one begins where the Agent's id says, or just `after` a port. */
export async function claimPort(client: Client, agent: AgentRef, after?: number): Promise<number> {
  const [own] = await listVolumes(client, { agent: agent.id, use: 'port' });
  if (own) return Number(own.port);
  const offset = after ? after + 1 - PORTS.first : Number.parseInt(sha256(agent.id).slice(0, 8), 16);
  for (let index = 0; index < PORTS.count; index++) {
    const port = PORTS.first + ((offset + index) % PORTS.count);
    const body = { Name: `reins-port-${port}`, Labels: labelsOf({ ...ownerFor(agent), use: 'port', port: `${port}` }) };
    if (ownerOf(await client.call<Labelled>('POST /volumes/create', { body })).agent === agent.id) return port;
  }
  throw new ComputeFailure('NO_FREE_PORT', `One Engine has room for ${PORTS.count} Agents.`);
}

/** For when another program has taken the Agent's port. */
export async function leavePort(client: Client, agent: AgentRef, port: number): Promise<void> {
  await removeVolumes(client, { agent: agent.id, use: 'port', port: `${port}` });
  await claimPort(client, agent, port);
}
