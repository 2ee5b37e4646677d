import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Daemon } from './daemon.ts';
import { doorFolder, doorsIn, isAbandoned, removeDoor, sessionsFolder } from './door.ts';

/** A standing session that is dropped from memory is bound again on its next call. */
const SESSION_IDLE_MS = 60 * 60_000;
const SESSION_RECORD_MS = 30 * 24 * 60 * 60_000;

/** Removes what launches and sessions left on disk while no daemon ran. */
export function sweepDisk(stateDir: string): void {
  for (const door of doorsIn(stateDir)) {
    if (isAbandoned(door)) removeDoor(door);
    const folder = sessionsFolder(door);
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const seenAt = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - seenAt > SESSION_RECORD_MS) rmSync(join(folder, name), { force: true });
    }
  }
}

/** Ends the bindings that nobody is using. */
export async function sweepMemory(daemon: Daemon, stateDir: string): Promise<void> {
  for (const { door, sessions } of daemon.doors.values()) {
    // The record on disk also has the agent's pid, which was not known at binding.
    if (isAbandoned(door)) sweepDisk(stateDir);
    if (!existsSync(doorFolder(door))) await daemon.release({ door: door.id });
    if (door.launch) continue;
    for (const [session, { lastUsedAt }] of sessions) {
      if (Date.now() - lastUsedAt > SESSION_IDLE_MS) await daemon.release({ door: door.id, session });
    }
  }
}
