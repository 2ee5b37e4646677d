import { Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { agentsEverywhere, callsOf, type FleetAgent } from '../../fleet/rest.ts';
import { formatTime } from '../audit-view.ts';
import { printTable } from '../table.ts';
import { type ClientOptions, FleetClient } from './client.ts';

const FILTERS = ['session', 'event', 'tool', 'verdict', 'rule'] as const;

type Options = ClientOptions & Partial<Record<(typeof FILTERS)[number], string>> & { since?: number; last: number };

/** The newest rows of all the Agents, by time. An Agent that cannot be read is named, and the rest are still shown. */
export async function audit(name: string | undefined, options: Options): Promise<number> {
  const client = new FleetClient(options);
  const query = new URLSearchParams({ limit: `${options.last}` });
  for (const filter of FILTERS) if (options[filter] !== undefined) query.set(filter, options[filter]);
  if (options.since !== undefined) query.set('since', new Date(options.since).toISOString());

  const unread: string[] = [];
  const calls = await callsOf(client.get, await agentsOf(client, name, options), query, (agent, failure) => {
    if (!(failure instanceof Refusal) || failure.diagnostics[0]?.code === 'invalid_request') throw failure;
    unread.push(`${agent.name}: ${failure.diagnostics[0]?.message}`);
  });
  const all = calls.flatMap(({ agent, rows }) =>
    rows.map((row) => ({ namespace: agent.namespace, fleetAgent: agent.name, ...row })),
  );
  const rows = all.sort((one, other) => Date.parse(one.time) - Date.parse(other.time)).slice(-options.last);

  if (options.json) for (const row of rows) console.log(JSON.stringify(row));
  else {
    printTable(
      ['TIME', 'NAMESPACE', 'AGENT', 'EVENT', 'TOOL', 'VERDICT', 'RULE'],
      rows.map(({ time, namespace, fleetAgent, event, tool, verdict, rule, failure }) => [
        formatTime(Date.parse(time)),
        ...[namespace, fleetAgent, event, tool ?? '', verdict, rule ?? failure ?? ''],
      ]),
    );
  }
  for (const line of unread) console.error(`reins: not read: ${visible(line)}`);
  return unread.length ? 1 : 0;
}

async function agentsOf(client: FleetClient, name: string | undefined, options: Options): Promise<FleetAgent[]> {
  if (name === undefined && options.namespace === undefined) return agentsEverywhere(client.get);
  const { id, name: namespace = '' } = await client.namespace();
  const list = `/namespaces/${id}/agents`;
  const agents = name === undefined ? await client.all<FleetAgent>(list) : [await client.find<FleetAgent>(list, name)];
  return agents.map((agent) => ({ ...agent, namespace }));
}
