// One stream of the Engine's events tells of all Agents. While they serve, nothing else is asked.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from './client.ts';
import { filtersOf, type Labelled, ownerOf } from './names.ts';
import { listVolumes } from './volumes.ts';

const EVENTS = ['start', 'die', 'destroy', 'pause', 'unpause', 'health_status'];
const AGAIN_MS = 1000;
const LONGEST_BACKOFF_MS = 15_000;

interface Watching {
  readonly client: Client;
  changed(agentId: string): Promise<void>;
  report(failure: unknown): void;
  /** Those that run but do not serve, or that no stream tells of. Each is named once more, in a moment, and taken out. */
  readonly unsettled: Set<string>;
  readonly signal: AbortSignal;
}

export async function watchAgents(watching: Watching): Promise<void> {
  await Promise.all([followEvents(watching), revisit(watching)]);
}

const nap = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }).catch(() => {});

async function followEvents({ client, report, unsettled, signal, ...watching }: Watching): Promise<void> {
  const known = new Set<string>();
  const changed = (id: string) => known.add(id) && watching.changed(id);
  const filters = { ...filtersOf({ use: 'serve' }), type: ['container'], event: EVENTS };
  for (let failures = 0; !signal.aborted; failures++) {
    const round = new AbortController();
    const end = () => round.abort();
    signal.addEventListener('abort', end);
    try {
      const sent = { query: { filters }, patienceMs: 0, signal: round.signal };
      const events = await client.stream<{ Actor: { Attributes: Labelled['Labels'] } }>('GET /events', sent);
      // Any of them may have changed while no one listened.
      for (const { agent } of await listVolumes(client, { use: 'port' })) if (agent) await changed(agent);
      failures = 0;
      for await (const { Actor } of events) await changed(ownerOf({ Labels: Actor.Attributes }).agent ?? '');
    } catch (failure) {
      if (!signal.aborted) report(failure);
    }
    // An Engine that is gone says nothing of its containers, so each Agent is looked at.
    for (const id of known) unsettled.add(id);
    known.clear();
    end();
    signal.removeEventListener('abort', end);
    await nap(Math.min(AGAIN_MS * 2 ** failures, LONGEST_BACKOFF_MS), signal);
  }
}

async function revisit({ changed, report, unsettled, signal }: Watching): Promise<void> {
  for (; !signal.aborted; await nap(AGAIN_MS, signal)) {
    for (const id of [...unsettled]) {
      unsettled.delete(id);
      await changed(id).catch((failure) => {
        unsettled.add(id);
        report(failure);
      });
    }
  }
}
