// A process for each running Agent. It outlives the control plane, and the gateway never outlives it.
import { setTimeout as sleep } from 'node:timers/promises';
import { doorsIn, removeDoor } from '../../../daemon/door.ts';
import { stopDaemon } from '../../../daemon/lifecycle.ts';
import { agentFolder, lockFolder, textOf } from '../../runtime/folder.ts';
import { appendToLog } from '../../runtime/log.ts';
import type { Place } from '../../runtime/place.ts';
import { runOnce, saveRecord } from '../../runtime/run.ts';

const CHECK_MS = 100;
const FIRST_RESTART_MS = 500;
const LONGEST_RESTART_MS = 30_000;
/** After a run this long, the next restart is quick again. */
const STABLE_MS = 60_000;

/**
 * Keeps the revision running for as long as it is the current one, with this process's environment. A service manager
 * names no revision: then it is the current one, with the environment that was saved for it.
 */
export async function supervise(root: string, named?: string): Promise<void> {
  const folder = agentFolder(root);
  if (named) return keepRunning({ folder, env: process.env }, named);
  const current = textOf(folder.current);
  const saved = current && textOf(folder.environmentOf(current));
  // The manager kills whatever is left.
  if (saved) await keepRunning({ folder, env: JSON.parse(saved).env }, current, () => stopDaemon(folder.daemonState));
}

async function keepRunning(place: Place, revisionId: string, last?: () => Promise<unknown>): Promise<void> {
  const { folder } = place;
  const isCurrent = () => textOf(folder.current) === revisionId;
  const lock = isCurrent() && lockFolder(folder);
  if (!lock || !isCurrent()) return;
  // After a reboot, one of them could name the process id that the next launcher gets.
  for (const door of doorsIn(folder.daemonState)) if (door.launch) removeDoor(door);

  const ending = new AbortController();
  const check = setInterval(() => isCurrent() || ending.abort(), CHECK_MS);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => ending.abort());
  const log = (line: string) => appendToLog(folder.log, line);

  for (let exits = 0, wait = 0; !ending.signal.aborted; exits++) {
    const startedAt = Date.now();
    await runOnce(place, { revisionId, exits, log, ending: ending.signal });
    if (ending.signal.aborted) break;
    saveRecord(folder, { revisionId, exits: exits + 1 });
    wait = Date.now() - startedAt > STABLE_MS || !wait ? FIRST_RESTART_MS : Math.min(2 * wait, LONGEST_RESTART_MS);
    await sleep(wait, undefined, { signal: ending.signal }).catch(() => {});
  }
  clearInterval(check);
  await last?.();
  lock.close();
}
