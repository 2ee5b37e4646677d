import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { watchGroup } from './groups.ts';
import type { StandardPipes } from './pipes.ts';

export interface Command {
  /** Taken literally. The program is looked up on the PATH of `env`. */
  readonly argv: readonly [string, ...string[]];
  readonly cwd: string;
  /** The whole environment. */
  readonly env: Readonly<Record<string, string>>;
}

export interface Started {
  readonly child: ChildProcess;
  /** Absent when the child is about to report that it could not start. */
  readonly streams?: readonly [stdin: Socket, stdout: Socket, stderr: Socket];
}

/** Starts a command as the leader of a watched process group, on `pipes` if there are any, which it takes over. */
export function startInGroup({ argv, cwd, env }: Command, pipes: StandardPipes | undefined): Started {
  const [program, ...args] = argv;
  const start = (stdio: 'pipe' | number[]) =>
    watchGroup(() => spawn(program, args, { cwd, env, stdio, detached: true }));
  if (!pipes) {
    const child = start('pipe');
    if (child.pid === undefined) return { child };
    return { child, streams: [child.stdin as Socket, child.stdout as Socket, child.stderr as Socket] };
  }

  const [stdin, stdout, stderr] = pipes;
  const theirs = [stdin.read, stdout.write, stderr.write];
  let child: ChildProcess | undefined;
  try {
    child = start(theirs);
  } finally {
    const ours = child?.pid === undefined ? [stdin.write, stdout.read, stderr.read] : [];
    for (const end of [...theirs, ...ours]) closeSync(end);
  }
  if (child.pid === undefined) return { child };
  const reader = (fd: number) => new Socket({ fd, readable: true, writable: false });
  const writer = new Socket({ fd: stdin.write, readable: false, writable: true });
  return { child, streams: [writer, reader(stdout.read), reader(stderr.read)] };
}
