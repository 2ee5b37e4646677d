import pMap from 'p-map';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import type { agentView, callView, namespaceView, View } from '../../fleet/views.ts';
import { formatTime } from '../audit-view.ts';
import { printTable } from '../table.ts';
import { type ClientOptions, FleetClient } from './client.ts';

const FILTERS = ['session', 'event', 'tool', 'verdict', 'rule'] as const;
const AGENTS_AT_ONCE = 8;

type Options = ClientOptions & Partial<Record<(typeof FILTERS)[number], string>> & { since?: number; last: number };
type Agent = View<typeof agentView>;
type Namespace = View<typeof namespaceView>;

/** The newest rows of all the Agents, by time. An Agent that cannot be read is named, and the rest are still shown. */
export async function audit(name: string | undefined, options: Options): Promise<number> {
  const client = new FleetClient(options);
  const query = new URLSearchParams({ limit: `${options.last}` });
  for (const filter of FILTERS) if (options[filter] !== undefined) query.set(filter, options[filter]);
  if (options.since !== undefined) query.set('since', new Date(options.since).toISOString());

  const namespaces = new Map((await client.all<Namespace>('/namespaces')).map(({ id, name }) => [id, name]));
  const agents = await agentsOf(client, name, options.namespace === undefined ? [...namespaces.keys()] : undefined);
  const unread: string[] = [];
  const read = async ({ id, namespaceId, name: fleetAgent }: Agent) => {
    const path = `/namespaces/${namespaceId}/agents/${id}/calls?${query}`;
    const rows = await client.call<View<typeof callView>[]>('GET', path).catch((failure) => {
      if (!(failure instanceof Refusal) || failure.diagnostics[0]?.code === 'invalid_request') throw failure;
      unread.push(`${fleetAgent}: ${failure.diagnostics[0]?.message}`);
      return [];
    });
    return rows.map((row) => ({ namespace: namespaces.get(namespaceId) ?? '', fleetAgent, ...row }));
  };
  const all = (await pMap(agents, read, { concurrency: AGENTS_AT_ONCE })).flat();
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

async function agentsOf(client: FleetClient, name?: string, namespaceIds?: readonly string[]): Promise<Agent[]> {
  if (name !== undefined) return [await client.find<Agent>(await client.listPath('agents'), name)];
  const lists = namespaceIds?.map((id) => `/namespaces/${id}/agents`) ?? [await client.listPath('agents')];
  return (await pMap(lists, (list) => client.all<Agent>(list), { concurrency: AGENTS_AT_ONCE })).flat();
}
