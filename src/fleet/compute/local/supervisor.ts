// A process for each running Agent. It outlives the control plane, and the gateway never outlives it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePrivately } from '../../../process/files.ts';
import { killGroup, watchGroup } from '../../../process/groups.ts';
import { ENTRY_FILE } from '../../../process/installation.ts';
import { agentFolder, type SupervisorRecord, takeLock, textOf } from './folder.ts';
import { LogWriter } from './log.ts';

const CHECK_MS = 100;
const GRACE_MS = 10_000;
const FIRST_RESTART_MS = 500;
const LONGEST_RESTART_MS = 30_000;
/** After a run this long, the next restart is quick again. */
const STABLE_MS = 60_000;

/** Keeps the revision running for as long as it is the current one. Its environment is the gateway's. */
export async function supervise(root: string, revisionId: string, secretNames: readonly string[]): Promise<void> {
  const folder = agentFolder(root);
  const isCurrent = () => textOf(folder.current) === revisionId;
  const lock = isCurrent() && takeLock(folder);
  if (!lock || !isCurrent()) return;

  const ending = new AbortController();
  const check = setInterval(() => isCurrent() || ending.abort(), CHECK_MS);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => ending.abort());
  const log = new LogWriter(
    folder.log,
    secretNames.map((name) => process.env[name] ?? ''),
  );
  const save = (state: Pick<SupervisorRecord, 'exits' | 'launcherPid'>) =>
    writePrivately(folder.record, JSON.stringify({ version: 1, pid: process.pid, revisionId, ...state }));

  for (let exits = 0, wait = 0; !ending.signal.aborted; exits++) {
    const startedAt = Date.now();
    const args = [ENTRY_FILE, 'run', '--config', folder.policyOf(revisionId), 'openclaw', '--', 'gateway', 'run'];
    const launcher = watchGroup(() =>
      spawn(process.execPath, args, { cwd: folder.workspace, detached: true, stdio: ['ignore', 'pipe', 'pipe'] }),
    );
    const endGroup = () => launcher.pid && killGroup(launcher.pid);
    const end = () => launcher.kill() && setTimeout(endGroup, GRACE_MS).unref();
    ending.signal.addEventListener('abort', end);
    save({ exits, launcherPid: launcher.pid });
    log.write(`reins: starting ${revisionId}`);
    const copied = Promise.all([log.copy(launcher.stdout), log.copy(launcher.stderr)]);
    const [status, signal] = await once(launcher, 'exit').catch((failure) => [failure.code]);
    ending.signal.removeEventListener('abort', end);
    endGroup();
    // A process that has left the group may still hold the pipes.
    await Promise.race([copied, sleep(1000)]);
    log.write(`reins: the gateway ended (${signal ?? status})`);
    if (ending.signal.aborted) break;
    save({ exits: exits + 1 });
    wait = Date.now() - startedAt > STABLE_MS || !wait ? FIRST_RESTART_MS : Math.min(2 * wait, LONGEST_RESTART_MS);
    await sleep(wait, undefined, { signal: ending.signal }).catch(() => {});
  }
  clearInterval(check);
  lock.close();
}
