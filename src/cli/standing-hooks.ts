import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { buildDoor, type Door, doorFolder } from '../daemon/door.ts';
import { preparePlace } from '../daemon/place.ts';
import { relayCommands } from '../daemon/relay-command.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { attach } from './attach.ts';
import { type Context, environment } from './context.ts';

/** Builds a standing door and has the daemon admit the policy here for it. Gives its commands and admission's warnings. */
export async function setUpDoor(door: Door, context: Context, files?: Readonly<Record<string, string>>) {
  const relay = relayCommands(doorFolder(door), environment());
  preparePlace(door.place);
  buildDoor(door, files);
  const session = randomUUID();
  const { daemon, warnings } = await attach({ door, session, directory: process.cwd(), context });
  try {
    if (door.route === 'printed') probe(relay.closed, session);
  } finally {
    await daemon.call('release', { door: door.id, session });
  }
  return { relay, warnings };
}

/** Sends an event that no host has, and that is therefore ignored, down the whole path. */
function probe(command: string, session: string): void {
  const input = JSON.stringify({ hook_event_name: 'ReinsProbe', session_id: session, cwd: process.cwd() });
  const { status, stdout } = spawnSync('/bin/sh', ['-c', command], { input, encoding: 'utf8', timeout: 30_000 });
  if (status === 0 && stdout.startsWith('{')) return;
  const remedy = 'Check that bash can open /dev/tcp connections to 127.0.0.1.';
  throw new Refusal(error('relay_failed', 'The hook command does not get an answer from the daemon.', { remedy }));
}
