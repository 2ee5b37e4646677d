import { setTimeout as sleep } from 'node:timers/promises';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { asObject } from '../../engine/json.ts';
import type { agentView, logView, View } from '../../fleet/views.ts';
import { printTable } from '../table.ts';
import { type ClientOptions, FleetClient } from './client.ts';
import { READABLE, type Readable } from './kinds.ts';

type Agent = View<typeof agentView>;

const FOLLOW_MS = 500;

export async function get(
  given: Readable | undefined,
  name: string | undefined,
  options: ClientOptions,
): Promise<number> {
  const kind = given ?? 'agents';
  const found = await read(new FleetClient(options), kind, name, options);
  if (options.json || !Array.isArray(found)) {
    // JSON has escaped the control characters that it knows. A terminal acts on more.
    console.log(options.json ? JSON.stringify(found) : JSON.stringify(found, null, 2).replace(/.+/g, visible));
    return 0;
  }
  const cell = (row: unknown, path: string) => path.split('.').reduce((value, key) => asObject(value)[key], row) ?? '-';
  const rows = kind === 'agents' ? (found as Agent[]).map(summarize) : found;
  const paths = Object.values(READABLE[kind]);
  printTable(
    Object.keys(READABLE[kind]),
    rows.map((row) => paths.map((path) => String(cell(row, path)))),
  );
  return 0;
}

async function read(client: FleetClient, kind: Readable, name: string | undefined, { namespace }: ClientOptions) {
  if (kind === 'changes') {
    return client.call<object[]>('GET', namespace === undefined ? '/audit' : await client.listPath('audit'));
  }
  if (kind === 'revisions') {
    if (name === undefined)
      throw new Refusal(error('agent_needed', 'Name the Agent: `reins fleet get revisions AGENT`.'));
    return client.all<object>(`${await client.pathOf('agents', name)}/deployments`);
  }
  const list = await client.listPath(kind);
  return name === undefined ? client.all<object>(list) : client.find(list, name);
}

function summarize(agent: Agent) {
  const { runtime, status, pendingRevisionId, policyFailure } = agent;
  const live = runtime.livePolicy;
  const policy = live && `${live.name}${live.id ? ` v${live.version}` : ''}${policyFailure ? ' (reload failed)' : ''}`;
  return { ...agent, policy, state: status === 'deleting' ? status : pendingRevisionId ? 'deploying' : runtime.state };
}

export async function logs(name: string, options: ClientOptions & { tail: number; follow?: boolean }): Promise<number> {
  const client = new FleetClient(options);
  const path = await client.pathOf('agents', name);
  for (let query = `tail=${options.tail}`; ; await sleep(FOLLOW_MS)) {
    const { lines, cursor } = await client.call<View<typeof logView>>('GET', `${path}/logs?${query}`);
    for (const line of lines) console.log(options.json ? JSON.stringify({ line }) : visible(line));
    if (!options.follow) return 0;
    query = `${new URLSearchParams({ tail: '1000', cursor })}`;
  }
}
