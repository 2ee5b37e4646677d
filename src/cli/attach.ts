import { dirname } from 'node:path';
import type { DaemonClient } from '../daemon/client.ts';
import { buildDoor, type Door, sessionKey, startingDirectory } from '../daemon/door.ts';
import { ensureDaemon } from '../daemon/lifecycle.ts';
import { placeOf, preparePlace } from '../daemon/place.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Message } from '../hosts/host.ts';
import { hostNamed } from '../hosts/registry.ts';
import { type Context, contextOf, environment, loadContext } from './context.ts';

/** One session at a door: where it started, and the policy that it is under. */
export interface Visit {
  readonly door: Door;
  readonly session: string;
  readonly directory: string;
  readonly context: Context;
}

export async function visitOf(door: Door, message: Pick<Message, 'sessionId' | 'directory'>): Promise<Visit> {
  const session = sessionKey(door, message);
  const directory = door.launch?.directory ?? startingDirectory(door, session, message.directory);
  if (door.policy) return { door, session, directory, context: contextOf(door.policy) };

  const defaultFor = () => ({ host: hostNamed(door.adapter), route: door.route });
  const context = await loadContext({ directory, whenUntrusted: 'keep_last', defaultFor });
  // An agent that an editor started may lack the XDG variables, so `auto` means what it meant when the door was made.
  const { daemon } = context.plan;
  const place = placeOf(
    daemon.stateDir === 'auto' ? { ...daemon, stateDir: dirname(door.pauseFile) } : daemon,
    environment(),
  );
  if (place.stateDir === door.place.stateDir) return { door: { ...door, place }, session, directory, context };
  // This project's policy has another daemon, which is reached through a twin of the door in its state folder.
  const twin = { ...door, place };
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
