import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from './liveness.ts';

/** A process and all its descendants. Without `ps`, the process alone. */
export function treeOf(root: number): number[] {
  const listing = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' }).stdout ?? '';
  const rows = [...listing.matchAll(/(\d+) +(\d+)/g)];
  const tree = [root];
  for (const parent of tree) tree.push(...rows.filter((row) => Number(row[2]) === parent).map((row) => Number(row[1])));
  return tree;
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended.
    }
  }
}

/** Asks a process that shares our group, and all below it, to end, and kills those that have not after `graceMs`. */
export async function endTree(root: number, graceMs: number): Promise<void> {
  let left = treeOf(root);
  signalAll(left, 'SIGTERM');
  for (const giveUpAt = Date.now() + graceMs; left.length > 0 && Date.now() < giveUpAt; left = left.filter(isRunning)) {
    await sleep(25);
  }
  signalAll(left, 'SIGKILL');
}
