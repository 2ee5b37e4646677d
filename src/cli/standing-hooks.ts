// The doors of printed and installed hooks.
import { spawnSync } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../config/repository.ts';
import { buildDoor, type Door, doorFolder } from '../daemon/door.ts';
import { pauseFileOf } from '../daemon/pause.ts';
import { placeOf, preparePlace } from '../daemon/place.ts';
import { portableRelayCommands, relayCommands } from '../daemon/relay-command.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Host, Place, Route } from '../hosts/host.ts';
import type { FileEdit, Installation } from '../hosts/install/installer.ts';
import { hostNamed } from '../hosts/registry.ts';
import { installedAt } from '../process/installation.ts';
import { attach } from './attach.ts';
import { type Context, environment } from './context.ts';

export function here(): Place {
  return { directory: process.cwd(), projectRoot: projectRoot(process.cwd()), env: environment() };
}

/**
 * The same host, route and named policy always give the same door, so that a printed command stays good.
 * Without a context it stands in the user's own state folder.
 */
export function standingDoor({ adapter }: Host, route: Route, context?: Context): Door {
  const env = environment();
  const policy = context?.policy.origin === 'named' ? context.policy : undefined;
  const id = [adapter, route, ...(policy ? [hash('sha256', policy.file ?? '').slice(0, 12)] : [])].join('-');
  const place = context?.place ?? placeOf({ startup: 'on_demand', endpoint: 'auto', stateDir: 'auto' }, env);
  return { version: 1, id, adapter, route, place, pauseFile: pauseFileOf(env), policy };
}

/** What makes an installed door's hooks permanent for the user of `place`. Undefined if the host has no such hooks. */
export async function installationOf(door: Door, place = here()): Promise<Installation | undefined> {
  const folder = doorFolder(door);
  return (await hostNamed(door.adapter).installer?.())?.forUser({
    ...place,
    folder,
    relay: relayCommands(folder, environment()),
  });
}

/** Undefined if the host reads no command hooks from a project. */
export async function projectEdits(host: Host): Promise<readonly FileEdit[] | undefined> {
  return (await host.installer?.())?.forProject?.({ ...here(), relay: portableRelayCommands(host.adapter) });
}

/** Writes the door's scripts, and the plugin of an installed one. */
export async function furnish(door: Door): Promise<void> {
  preparePlace(door.place);
  buildDoor(door, door.route === 'installed' ? (await installationOf(door))?.files : undefined);
}

/** Whether an earlier installation of Reins furnished it. */
export function isOutdated(door: Door): boolean {
  return (statSync(join(doorFolder(door), 'relay'), { throwIfNoEntry: false })?.mtimeMs ?? 0) < installedAt();
}

/** Furnishes a printed door, and shows that it works under the policy here. Gives its command and admission's warnings. */
export async function setUpDoor(door: Door, context: Context) {
  // One compound command, so that a pipe or a redirection that a person puts beside it applies to all of it.
  const command = `{ ${relayCommands(doorFolder(door), environment()).closed}; }`;
  await furnish(door);
  const session = randomUUID();
  const { daemon, warnings } = await attach({ door, session, directory: process.cwd(), context });
  try {
    probe(command, session);
  } finally {
    await daemon.call('release', { door: door.id, session });
  }
  return { command, warnings };
}

/** Sends an event that no host has, and that is therefore ignored, down the whole path. */
function probe(command: string, session: string): void {
  const input = JSON.stringify({ hook_event_name: 'ReinsProbe', session_id: session, cwd: process.cwd() });
  const { status, stdout } = spawnSync('/bin/sh', ['-c', command], { input, encoding: 'utf8', timeout: 30_000 });
  if (status === 0 && stdout.startsWith('{')) return;
  const remedy = 'Check that bash can open /dev/tcp connections to 127.0.0.1.';
  throw new Refusal(error('relay_failed', 'The hook command does not get an answer from the daemon.', { remedy }));
}
