import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * A small shell that serves this process until its input ends. It does not keep this process alive, and no signal
 * for this process's group reaches it. `onGone` is called if it cannot start or is ended by someone else.
 */
export function startServingShell(name: string, script: string, onGone: () => void): ChildProcessWithoutNullStreams {
  const shell = spawn('/bin/sh', ['-c', script, name], { cwd: '/', env: {}, detached: true });
  shell.on('error', onGone).on('exit', onGone).unref();
  for (const stream of [shell.stdin, shell.stdout, shell.stderr]) (stream as Socket).on('error', () => {}).unref();
  return shell;
}
