// Reading the control plane's REST API, from the command line, the console's page or its server.
import pMap from 'p-map';
import type { agentView, callView, namespaceView, View } from './views.ts';

export type FleetAgent = View<typeof agentView> & { readonly namespace: string };

export type Get = <Data>(path: string) => Promise<{ data: Data; meta?: { next?: string } }>;

export async function allPages<Item>(get: Get, path: string): Promise<Item[]> {
  const items: Item[] = [];
  for (let after = ''; ; ) {
    const { data, meta } = await get<Item[]>(`${path}?limit=1000${after}`);
    items.push(...data);
    if (!meta?.next) return items;
    after = `&after=${encodeURIComponent(meta.next)}`;
  }
}

const REQUESTS_AT_ONCE = 8;

/** All of one kind that the key may see, each with the name of its Namespace. */
export async function everywhere<Item>(get: Get, kind: string) {
  const within = async ({ id, name }: View<typeof namespaceView>) =>
    (await allPages<Item>(get, `/namespaces/${id}/${kind}`)).map((item) => ({ ...item, namespace: name }));
  const namespaces = await allPages<View<typeof namespaceView>>(get, '/namespaces');
  return (await pMap(namespaces, within, { concurrency: REQUESTS_AT_ONCE })).flat();
}

export const agentsEverywhere = (get: Get): Promise<FleetAgent[]> => everywhere<View<typeof agentView>>(get, 'agents');

/** Each Agent's rows that match `search`. One that cannot be read has none, unless `onUnread` throws. */
export function callsOf<Row = View<typeof callView>>(
  get: Get,
  agents: readonly FleetAgent[],
  search: URLSearchParams,
  onUnread: (agent: FleetAgent, failure: unknown) => void,
) {
  async function read(agent: FleetAgent) {
    const path = `/namespaces/${agent.namespaceId}/agents/${agent.id}/calls?${search}`;
    const reply = await get<Row[]>(path).catch((failure) => void onUnread(agent, failure));
    return { agent, rows: reply?.data ?? [] };
  }
  return pMap(agents, read, { concurrency: REQUESTS_AT_ONCE });
}

export const labelOf = ({ namespace, name }: FleetAgent) => `${namespace}/${name}`;

/** Undefined unless the Agent's hooks are proven live. */
export function livePolicyOf({ runtime: { livePolicy } }: View<typeof agentView>): string | undefined {
  return livePolicy && (livePolicy.id ? `${livePolicy.name} v${livePolicy.version}` : livePolicy.name);
}
