// A launch, from its door being built to its door being removed, for an agent in this process or in another.
import { randomBytes } from 'node:crypto';
import { DaemonClient } from '../../daemon/client.ts';
import { buildDoor, type Door, doorFolder, readDoor, removeDoor, saveDoor } from '../../daemon/door.ts';
import { pausedUntil, pauseFileOf } from '../../daemon/pause.ts';
import { preparePlace } from '../../daemon/place.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../engine/json.ts';
import type { Host, Launch } from '../../hosts/host.ts';
import { attach } from '../attach.ts';
import { type Context, environment } from '../context.ts';
import { noteCoverage } from '../coverage-note.ts';
import type { AgentProcess, Exit } from './agent-process.ts';
import { makeLinks, removeDeadLinks } from './links.ts';
import { hasMark, keepBound, missedProof } from './supervise.ts';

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

/** The door for a new launch from this directory. Nothing is written yet. */
export function launchDoor(agent: string, { adapter }: Host, { plan, place, policy }: Context): Door {
  return {
    version: 1,
    id: randomBytes(6).toString('hex'),
    adapter,
    route: 'launched',
    place,
    pauseFile: pauseFileOf(environment()),
    policy,
    launch: {
      agent,
      directory: process.cwd(),
      launcherPid: process.pid,
      observesModel: plan.events.has('model.before_request'),
    },
  };
}

/** Throws a Refusal if the policy is not admitted, or if the agent had to be stopped. */
export async function runBehind(door: Door, launching: Launching): Promise<Exit> {
  preparePlace(door.place);
  try {
    buildDoor({ ...door, launch: door.launch && { ...door.launch, protects: launching.protects } }, launching.files);
    makeLinks(launching.links, doorFolder(door));
    return await supervise(door, launching);
  } finally {
    // The door goes first, so that a reload which finds no binding can tell that the agent has ended.
    removeDoor(door);
    removeDeadLinks(launching.links, doorFolder(door));
    await DaemonClient.of(door.place.stateDir)
      ?.call('release', { door: door.id })
      .catch(() => {});
  }
}

async function supervise(door: Door, { host, context, start, ...limits }: Launching): Promise<Exit> {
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
