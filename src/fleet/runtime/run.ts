// One run of one part of an Agent, under `reins run`. It never outlives this process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePrivately } from '../../process/files.ts';
import { killGroup, watchGroup } from '../../process/groups.ts';
import { ENTRY_FILE } from '../../process/installation.ts';
import type { AgentFolder, SupervisorRecord } from './folder.ts';
import { masking } from './log.ts';
import { type Place, placedLaunch } from './place.ts';
import { runnerOf } from './roles.ts';

const GRACE_MS = 10_000;

interface Run extends Pick<SupervisorRecord, 'revisionId' | 'exits'> {
  /** Gets each line of its output, with its Secrets masked. */
  log(line: string): void;
  readonly ending: AbortSignal;
}

export function saveRecord(folder: AgentFolder, state: Omit<SupervisorRecord, 'version' | 'pid'>): void {
  writePrivately(folder.record, JSON.stringify({ version: 1, pid: process.pid, ...state }));
}

/** The caller holds the folder's lock. Answers when the run has ended, by itself or through `ending`. */
export async function runOnce({ folder, env }: Place, { revisionId, exits, log, ending }: Run): Promise<void> {
  const launch = placedLaunch(folder, revisionId);
  const runner = runnerOf(launch);
  const masked = masking(launch.secretNames.map((name) => env[name] ?? ''));
  const copy = (input: Readable) => {
    const lines = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
    lines.on('line', (line) => log(masked(line)));
    return once(lines, 'close');
  };
  const options = ['--config', folder.policyOf(revisionId), ...(launch.dedicated ? ['--dedicated'] : [])];
  const args = ['run', ...options, runner.agent, '--', ...runner.args(launch, folder)];
  const launcher = watchGroup(() =>
    spawn(process.execPath, [ENTRY_FILE, ...args], {
      cwd: folder.workspace,
      env: { ...env, ...runner.variables(launch, folder) },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    }),
  );
  const endGroup = () => launcher.pid && killGroup(launcher.pid);
  const end = () => launcher.kill() && setTimeout(endGroup, GRACE_MS).unref();
  ending.addEventListener('abort', end);
  if (ending.aborted) end();
  saveRecord(folder, { revisionId, exits, launcherPid: launcher.pid });
  log(`reins: starting ${revisionId}`);
  const copied = Promise.all([copy(launcher.stdout), copy(launcher.stderr)]);
  const [status, signal] = await once(launcher, 'exit').catch((failure) => [failure.code]);
  ending.removeEventListener('abort', end);
  endGroup();
  // A process that has left the group may still hold the pipes.
  await Promise.race([copied, sleep(1000)]);
  log(`reins: the ${launch.role} ended (${signal ?? status})`);
}
