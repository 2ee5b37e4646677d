import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DaemonClient } from '../../daemon/client.ts';
import { type Door, doorFolder, readDoor } from '../../daemon/door.ts';
import type { Launch } from '../../hosts/host.ts';
import { MARKS } from '../../hosts/preload.ts';
import { attach, visitOf } from '../attach.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

/**
 * Keeps the launch bound for as long as its agent runs, starting the daemon again if it goes.
 * Gives the reason if the agent must be ended, and undefined once `finished` is aborted.
 */
export async function keepBound(door: Door, first: DaemonClient, finished: AbortSignal): Promise<string | undefined> {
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

export const hasMark = (door: Door, mark: keyof typeof MARKS) => existsSync(join(doorFolder(door), MARKS[mark]));

/** Settles if the agent's hooks, or its interlock, have not been heard from in time. Otherwise it never does. */
export function missedProof(door: Door, limits: Pick<Launch, 'proofWithinMs' | 'interlockWithinMs'>): Promise<void> {
  return new Promise((resolve) => {
    const expect = (withinMs: number | undefined, ...marks: (keyof typeof MARKS)[]) =>
      withinMs && setTimeout(() => marks.some((mark) => hasMark(door, mark)) || resolve(), withinMs).unref();
    expect(limits.proofWithinMs, 'live');
    expect(limits.interlockWithinMs, 'live', 'armed');
  });
}
