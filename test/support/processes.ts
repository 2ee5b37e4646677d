import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';

/**
 * A process that has exited but that nobody has reaped yet counts as gone. It shows as a zombie once its first thread
 * has ended, but holds its ports and locks for as long as it has others (`l`).
 */
export function isAlive(pid: number): boolean {
  return /^[^Z]|l/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
}

/** `kill -9` of a process that the test started. */
export async function killAndWait(pid: number): Promise<void> {
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => isAlive(pid)).toBe(false);
}
