import { hash } from 'node:crypto';
import type { DaemonClient } from '../daemon/client.ts';
import { buildDoor, type Door, sessionKey, startingDirectory } from '../daemon/door.ts';
import { ensureDaemon } from '../daemon/lifecycle.ts';
import { pauseFileOf } from '../daemon/pause.ts';
import { preparePlace } from '../daemon/place.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Host, Message, Route } from '../hosts/host.ts';
import { hostNamed } from '../hosts/registry.ts';
import { type Context, contextOf, environment, loadContext } from './context.ts';

/** One session at a door: where it started, and the policy that it is under. */
export interface Visit {
  readonly door: Door;
  readonly session: string;
  readonly directory: string;
  readonly context: Context;
}

/** The same host, route and named policy always give the same door, so that a printed command stays good. */
export function standingDoor(host: Host, route: Route, { policy, place }: Context): Door {
  const pinned = policy.origin === 'named' ? policy : undefined;
  const id = [host.adapter, route, ...(pinned ? [hash('sha256', pinned.file ?? '').slice(0, 12)] : [])].join('-');
  return { version: 1, id, adapter: host.adapter, route, place, pauseFile: pauseFileOf(environment()), policy: pinned };
}

export async function visitOf(door: Door, message: Pick<Message, 'sessionId' | 'directory'>): Promise<Visit> {
  const session = sessionKey(door, message);
  const directory = door.launch?.directory ?? startingDirectory(door, session, message.directory);
  if (door.policy) return { door, session, directory, context: contextOf(door.policy) };

  const defaultFor = () => ({ host: hostNamed(door.adapter), route: door.route });
  const context = await loadContext({ directory, whenUntrusted: 'keep_last', defaultFor });
  if (context.plan.daemon.stateDir === 'auto' || context.place.stateDir === door.place.stateDir) {
    const { startup, endpoint, endpointIsExplicit } = context.place;
    const place = { ...door.place, startup, ...(endpointIsExplicit && { endpoint, endpointIsExplicit }) };
    return { door: { ...door, place }, session, directory, context };
  }
  // This project's policy has a daemon of its own, which is reached through a twin of the door in its state folder.
  const twin = { ...door, place: context.place };
  preparePlace(twin.place);
  buildDoor(twin);
  return { door: twin, session, directory, context };
}

/** Has the daemon, started if need be, admit the visit's policy with this process's environment. */
export async function attach({
  door,
  session,
  directory,
  context,
}: Visit): Promise<{ daemon: DaemonClient; warnings: readonly Diagnostic[] }> {
  const daemon = await ensureDaemon(door.place);
  const warnings = await daemon.call('bind', {
    door: door.id,
    session,
    directory,
    policy: context.policy,
    env: environment(),
  });
  return { daemon, warnings };
}
