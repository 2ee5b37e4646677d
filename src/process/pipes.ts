// Node joins a child's standard streams to sockets. Linux cannot open a socket by name, so a program that uses
// /dev/stdin or /dev/stderr would fail. Node has no call that makes a pipe, but a shell makes one for each
// here-document, and /proc lets this process open both of its ends.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { closeSync, constants, openSync, statSync } from 'node:fs';
import { startServingShell } from './shell.ts';

/** Two file descriptors, which the receiver closes. */
export interface Pipe {
  readonly read: number;
  readonly write: number;
}

export type StandardPipes = readonly [stdin: Pipe, stdout: Pipe, stderr: Pipe];

/**
 * Makes three empty pipes, says so, and lets go of them when it is asked for the next three. If this process is killed
 * before that, it may have started a child that the watchdog has not yet heard of. The shell's own writing end keeps
 * that child waiting for input, so the shell can find it by its stdin and kill its group.
 */
const MAKER = `while :; do
exec 3<<A 4<<B 5<<C
.
A
.
B
.
C
read -r dot <&3; read -r dot <&4; read -r dot <&5
exec 6>>/proc/self/fd/3
echo; read -r next || break
done
cd /proc && for id in [0-9]*; do [ "$id/fd/0" -ef self/fd/3 ] && kill -s KILL -- "-$id"; done`;

interface Maker {
  readonly shell: ChildProcessWithoutNullStreams;
  ready: boolean;
}

let maker: Maker | undefined;
const waiting: ((pipes: StandardPipes | undefined) => void)[] = [];

/**
 * Three new pipes, or none where they cannot be had, such as under a shell that keeps here-documents in files.
 * The wait does not keep this process alive. Start the child, in a watched group, as soon as they arrive.
 */
export function takePipes(): Promise<StandardPipes | undefined> {
  if (process.platform !== 'linux') return Promise.resolve(undefined);
  return new Promise((resolve) => {
    maker ??= startMaker();
    waiting.push(resolve);
    handOut(maker);
  });
}

export function closePipes(pipes: StandardPipes | undefined): void {
  for (const { read, write } of pipes ?? []) {
    closeSync(read);
    closeSync(write);
  }
}

function startMaker(): Maker {
  const shell = startServingShell('reins-pipes', MAKER, () => {
    maker = undefined;
    for (const resolve of waiting.splice(0)) resolve(undefined);
  });
  const started = { shell, ready: false };
  shell.stdout.on('data', () => {
    started.ready = true;
    handOut(started);
  });
  return started;
}

function handOut(from: Maker): void {
  const resolve = from.ready ? waiting.shift() : undefined;
  if (!resolve) return;
  resolve(openPipes(`/proc/${from.shell.pid}/fd`));
  from.ready = false;
  setImmediate(() => from.shell.stdin.write('\n'));
}

function openPipes(folder: string): StandardPipes | undefined {
  const opened: number[] = [];
  const open = (number: number, mode: number) => {
    const end = openSync(`${folder}/${number}`, mode);
    opened.push(end);
    return end;
  };
  const pipe = (number: number) => ({
    read: open(number, constants.O_RDONLY),
    write: open(number, constants.O_WRONLY),
  });
  try {
    return statSync(`${folder}/3`).isFIFO() ? [pipe(3), pipe(4), pipe(5)] : undefined;
  } catch {
    for (const end of opened) closeSync(end);
    return undefined;
  }
}
