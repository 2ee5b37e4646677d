// How one part of an Agent stands, as seen from beside it.
import { existsSync } from 'node:fs';
import { DaemonClient, DaemonUnreachable } from '../../daemon/client.ts';
import type { BindingStatus } from '../../daemon/control.ts';
import { doorsIn, proofFile } from '../../daemon/door.ts';
import type { Observed } from '../compute/driver.ts';
import { type AgentFolder, supervisorOf, textOf } from './folder.ts';
import { placedLaunch } from './place.ts';
import { runnerOf } from './roles.ts';

export async function standingOf(folder: AgentFolder): Promise<Observed> {
  const supervisor = supervisorOf(folder);
  // One that is no longer current is on its way out.
  if (!supervisor || supervisor.revisionId !== textOf(folder.current)) return { state: 'stopped' };
  const { revisionId, launcherPid, exits } = supervisor;
  const launch = placedLaunch(folder, revisionId);
  const binding = await bindingOf(folder, launcherPid);
  const state = binding?.live && (await runnerOf(launch).serves(launch)) ? 'ready' : exits ? 'failing' : 'starting';
  return { state, revisionId, restarts: exits, policyDigest: binding?.revision };
}

/** An Agent is as well as its worst part, and has a revision or a policy only if all its parts have the same. */
export function standingOfAll(parts: readonly Observed[]): Observed {
  const [first] = parts;
  if (!first) return { state: 'stopped' };
  const common = (field: 'revisionId' | 'policyDigest') =>
    parts.every((part) => part[field] === first[field]) ? first[field] : undefined;
  const states = parts.map(({ state }) => state);
  return {
    state: (['stopped', 'failing', 'starting'] as const).find((state) => states.includes(state)) ?? 'ready',
    revisionId: common('revisionId'),
    policyDigest: common('policyDigest'),
    endpoint: parts.find(({ endpoint }) => endpoint)?.endpoint,
    restarts: parts.reduce((sum, { restarts = 0 }) => sum + restarts, 0),
    failure: parts.find(({ failure }) => failure)?.failure,
  };
}

/** That of this launch. The daemon may still list one of a launch that was killed. */
async function bindingOf(folder: AgentFolder, launcherPid?: number): Promise<BindingStatus | undefined> {
  const door = doorsIn(folder.daemonState).find(({ launch }) => launch && launch.launcherPid === launcherPid);
  try {
    const status = door && (await DaemonClient.of(folder.daemonState)?.call('status', {}));
    const binding = status?.bindings.find((each) => each.door === door?.id);
    // A daemon that was started again hears no hook until the next turn. It goes by the launch's proof, too.
    return door && binding && { ...binding, live: binding.live || existsSync(proofFile(door)) };
  } catch (failure) {
    if (failure instanceof DaemonUnreachable) return undefined;
    throw failure;
  }
}
