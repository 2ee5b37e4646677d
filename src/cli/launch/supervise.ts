import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DaemonClient } from '../../daemon/client.ts';
import { type Door, doorFolder, readDoor, saveDoor } from '../../daemon/door.ts';
import { pausedUntil } from '../../daemon/pause.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../engine/json.ts';
import type { Host, Launch } from '../../hosts/host.ts';
import { MARKS } from '../../hosts/preload.ts';
import { attach, visitOf } from '../attach.ts';
import type { Context } from '../context.ts';
import { noteCoverage } from '../coverage-note.ts';
import type { AgentProcess, Exit } from './agent-process.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;
/** How long a finished launch waits for a silent daemon, beyond the budget of `runtime.exited`. */
const FAREWELL_MS = 2000;
/** An agent that only prints its version or its help loads no hooks, and is done sooner than this. */
const BRIEF_RUN_MS = 5000;

export interface Launching
  extends Pick<Launch, 'files' | 'links' | 'proofWithinMs' | 'interlockWithinMs' | 'protects'> {
  readonly host: Host;
  readonly context: Context;
  /** Called once the policy is admitted. */
  start(): Promise<AgentProcess>;
}

/** Binds the policy, starts the agent, and stops it if its hooks do not load or are lost. */
export async function supervise(door: Door, { host, context, start, ...limits }: Launching): Promise<Exit> {
  const { daemon, warnings } = await attach({ door, session: '', directory: process.cwd(), context });
  noteCoverage(host, door.route, warnings, pausedUntil(door.pauseFile));

  const agent = await start();
  const { launch: record, ...saved } = readDoor(doorFolder(door));
  saveDoor({ ...saved, launch: record && { ...record, agentPid: agent.pid } });
  const announce = (event: 'runtime.observed' | 'runtime.exited' | 'coverage.changed', native: JsonObject) => {
    const limit = AbortSignal.timeout((context.plan.events.get(event)?.budgetMs ?? 0) + FAREWELL_MS);
    return DaemonClient.of(door.place.stateDir)
      ?.call('announce', { door: door.id, event, native }, limit)
      .catch(() => {});
  };
  const observed = announce('runtime.observed', { pid: agent.pid });

  const finished = new AbortController();
  const bound = keepBound(door, daemon, finished.signal);
  let reported: Promise<unknown> | undefined;
  const reportNotLoaded = () => {
    reported ??= announce('coverage.changed', { reason: 'hooks_not_live' });
    return `Reins's hooks did not load in ${host.title}.`;
  };
  const unproven = missedProof(door, limits).then(reportNotLoaded);
  let stoppedFor: string | undefined;
  void Promise.race([bound, unproven]).then((reason) => {
    stoppedFor ??= reason;
    if (reason) agent.end();
  });
  const startedAt = Date.now();
  const exit = await agent.exited.catch((failure) => {
    finished.abort();
    throw failure;
  });
  if (hasMark(door, 'tripped')) stoppedFor ??= reportNotLoaded();
  await Promise.all([observed, reported]);
  if (!stoppedFor && Date.now() - startedAt > BRIEF_RUN_MS && !hasMark(door, 'live')) {
    console.error(
      `reins: no hook of ${host.title} reported in. If it used a tool, that was not checked: run \`reins doctor\`.`,
    );
  }
  await announce('runtime.exited', { pid: agent.pid, ...exit });
  finished.abort();
  await bound;
  if (!stoppedFor) return exit;
  const remedy = 'Run `reins doctor` to find out why.';
  throw new Refusal(error('agent_stopped', `The agent was stopped. ${stoppedFor}`, { remedy }));
}

/**
 * Keeps the launch bound for as long as its agent runs, starting the daemon again if it goes.
 * Gives the reason if the agent must be ended, and undefined once `finished` is aborted.
 */
async function keepBound(door: Door, first: DaemonClient, finished: AbortSignal): Promise<string | undefined> {
  let daemon: DaemonClient | undefined = first;
  for (let wait = 0; !finished.aborted; wait = Math.min(2 * wait || FIRST_RETRY_MS, LONGEST_RETRY_MS)) {
    const triedAt = Date.now();
    try {
      // A reload may have changed the policy on record.
      daemon ??= (await attach(await visitOf(readDoor(doorFolder(door)), { sessionId: null, directory: '/' }))).daemon;
      return await daemon.call('watch', { door: door.id }, finished);
    } catch {
      // The hooks stay closed meanwhile, and tell the model why. The terminal is the agent's.
      daemon = undefined;
      if (Date.now() - triedAt > LONGEST_RETRY_MS) wait = 0;
      await sleep(wait, undefined, { signal: finished }).catch(() => {});
    }
  }
  return undefined;
}

const hasMark = (door: Door, mark: keyof typeof MARKS) => existsSync(join(doorFolder(door), MARKS[mark]));

/** Settles if the agent's hooks, or its interlock, have not been heard from in time. Otherwise it never does. */
function missedProof(door: Door, limits: Pick<Launch, 'proofWithinMs' | 'interlockWithinMs'>): Promise<void> {
  return new Promise((resolve) => {
    const expect = (withinMs: number | undefined, ...marks: (keyof typeof MARKS)[]) =>
      withinMs && setTimeout(() => marks.some((mark) => hasMark(door, mark)) || resolve(), withinMs).unref();
    expect(limits.proofWithinMs, 'live');
    expect(limits.interlockWithinMs, 'live', 'armed');
  });
}
