// A launch, from its door being built to its door being removed, for an agent in this process or in another.
import { randomBytes } from 'node:crypto';
import { DaemonClient } from '../../daemon/client.ts';
import { buildDoor, type Door, doorFolder, removeDoor } from '../../daemon/door.ts';
import { pauseFileOf } from '../../daemon/pause.ts';
import { preparePlace } from '../../daemon/place.ts';
import type { Host } from '../../hosts/host.ts';
import { type Context, environment } from '../context.ts';
import type { Exit } from './agent-process.ts';
import { makeLinks, removeDeadLinks } from './links.ts';
import { type Launching, supervise } from './supervise.ts';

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
