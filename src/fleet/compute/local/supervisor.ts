// A process for each running Agent. It outlives the control plane, and the gateway never outlives it.
import { setTimeout as sleep } from 'node:timers/promises';
import { agentFolder, takeLock, textOf } from '../../runtime/folder.ts';
import { appendToLog } from '../../runtime/log.ts';
import { runOnce, saveRecord } from '../../runtime/run.ts';

const CHECK_MS = 100;
const FIRST_RESTART_MS = 500;
const LONGEST_RESTART_MS = 30_000;
/** After a run this long, the next restart is quick again. */
const STABLE_MS = 60_000;

/** Keeps the revision running for as long as it is the current one. Its environment is the gateway's. */
export async function supervise(root: string, revisionId: string): Promise<void> {
  const folder = agentFolder(root);
  const isCurrent = () => textOf(folder.current) === revisionId;
  const lock = isCurrent() && takeLock(folder);
  if (!lock || !isCurrent()) return;

  const ending = new AbortController();
  const check = setInterval(() => isCurrent() || ending.abort(), CHECK_MS);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => ending.abort());
  const log = (line: string) => appendToLog(folder.log, line);

  for (let exits = 0, wait = 0; !ending.signal.aborted; exits++) {
    const startedAt = Date.now();
    await runOnce({ folder, env: process.env }, { revisionId, exits, log, ending: ending.signal });
    if (ending.signal.aborted) break;
    saveRecord(folder, { revisionId, exits: exits + 1 });
    wait = Date.now() - startedAt > STABLE_MS || !wait ? FIRST_RESTART_MS : Math.min(2 * wait, LONGEST_RESTART_MS);
    await sleep(wait, undefined, { signal: ending.signal }).catch(() => {});
  }
  clearInterval(check);
  lock.close();
}
