// A fleet's calls. Each Agent keeps its own audit, so the newest rows of each are fetched and put in one order.
import { ApiFailure } from '../../fleet/api/failure.ts';
import { callsOf, type FleetAgent, type Get, labelOf } from '../../fleet/rest.ts';
import { BLOCK_ROWS, KIND_FIELDS } from './block.ts';
import { type ActivityQuery, type CallRow, type Records, selectionOf } from './summary.ts';
import { Tally } from './tally.ts';

const MOST_AGENTS = 50;
/** Shared among the Agents. */
const MOST_ROWS = 5000;
/** The API's limits. */
const LONGEST_PAGE = 1000;
const LONGEST_WORD = 200;

/** Reading one may start a container, which a page that polls must not do for all of them. */
const isStopped = ({ runtime }: FleetAgent) => runtime.state === 'stopped';

export async function gatherRecords(get: Get, all: readonly FleetAgent[], query: ActivityQuery): Promise<Records> {
  const { agent, session, tool, rule, outcome, since } = selectionOf(query, Date.now());
  const wanted = all.filter((each) => (agent === undefined ? !isStopped(each) : labelOf(each) === agent));
  const agents = wanted.slice(0, MOST_AGENTS);
  const limit = Math.min(LONGEST_PAGE, Math.floor(MOST_ROWS / agents.length));
  const search = new URLSearchParams({ limit: `${limit}`, since: new Date(since).toISOString() });
  const verdict = outcome === 'failed' ? undefined : outcome;
  for (const [field, value] of Object.entries({ session, tool, rule, verdict })) {
    if (value !== undefined && value.length <= LONGEST_WORD) search.set(field, value);
  }

  const notes = new Set<string>();
  if (agent === undefined && all.some(isStopped))
    notes.add('Stopped Agents are left out. Choose one to see its calls.');
  if (wanted.length > agents.length)
    notes.add(`Only ${MOST_AGENTS} of ${wanted.length} Agents are read. Choose one to see its calls.`);
  const calls = await callsOf<CallRow>(get, agents, search, (each, failure) => {
    if (!(failure instanceof ApiFailure) || failure.status === 401) throw failure;
    notes.add(`${labelOf(each)} could not be read. ${failure.message}`);
  });
  if (calls.some(({ rows }) => rows.length === limit))
    notes.add(`Only the newest ${limit} rows of each Agent are listed, counted and exported.`);
  const rows = calls.flatMap((of) => of.rows.map((row) => ({ ...row, fleetAgent: labelOf(of.agent) })));
  return { ...inOrder(rows), notes: [...notes], isFleet: true };
}

function inOrder(rows: readonly CallRow[]): Pick<Records, 'tally' | 'rows'> {
  // An id is made from the time, so that it names the same place in the next reading.
  let id = 0;
  const placed = rows
    .map((row) => ({ row, time: Date.parse(row.time) }))
    .sort((one, other) => one.time - other.time)
    .map((entry) => {
      id = Math.max(id + 1, entry.time * 1000);
      return { ...entry, id };
    });
  const tally = new Tally();
  for (let at = 0; at < placed.length; at += BLOCK_ROWS) {
    const part = placed.slice(at, at + BLOCK_ROWS);
    const block = tally.blockOf({
      ids: part.map(({ id }) => id),
      times: part.map(({ time }) => time),
      micros: part.map(({ row }) => row.micros),
      kinds: part.map(({ row }) =>
        JSON.stringify(KIND_FIELDS.map((field) => row[field === 'agent' ? 'fleetAgent' : field])),
      ),
    });
    tally.blocks.push(block);
  }
  const byId = new Map(placed.map(({ id, row }) => [id, row]));
  return { tally, rows: (ids) => ids.toSorted((one, other) => one - other).flatMap((each) => byId.get(each) ?? []) };
}
