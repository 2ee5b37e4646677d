import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { startServingShell } from './shell.ts';

/** Each line lists the live groups. The input ends when this process does, even by `kill -9`. */
const WATCHDOG = 'while read -r line; do live=$line; done; for group in $live; do kill -s KILL -- "-$group"; done';

const live = new Set<number>();
let watchdog: ChildProcessWithoutNullStreams | undefined;

/**
 * Calls `start`, which starts the leader of a new process group, and sees to it that the group does not outlive
 * this process.
 */
export function watchGroup<Leader extends { readonly pid?: number }>(start: () => Leader): Leader {
  watchdog ??= startWatchdog();
  const leader = start();
  if (leader.pid !== undefined) live.add(leader.pid);
  tellWatchdog();
  return leader;
}

/** Kills every process in a watched group. Only the first call signals, since the id may then be reused. */
export function killGroup(id: number): void {
  if (!live.delete(id)) return;
  try {
    process.kill(-id, 'SIGKILL');
  } catch {
    // The group has no member left.
  }
  tellWatchdog();
}

/** One that is killed is replaced at once, since the live groups would otherwise go unwatched. */
function startWatchdog(): ChildProcessWithoutNullStreams {
  const shell = startServingShell('reins-watchdog', WATCHDOG, () => {
    watchdog = shell.signalCode && live.size > 0 ? startWatchdog() : undefined;
    tellWatchdog();
  });
  return shell;
}

function tellWatchdog(): void {
  watchdog?.stdin.write(`${[...live].join(' ')}\n`);
}
