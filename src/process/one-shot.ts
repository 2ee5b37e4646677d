import type { Socket } from 'node:net';
import { killGroup } from './groups.ts';
import { closePipes, takePipes } from './pipes.ts';
import { type Command, type Started, startInGroup } from './start.ts';
import { startTimer } from './timer.ts';

/** In bytes. */
export interface OutputLimits {
  readonly stdout: number;
  readonly stderr: number;
}

export type Outcome =
  | { readonly kind: 'done'; readonly stdout: Buffer }
  /** `code` is the system's, such as ENOENT. */
  | { readonly kind: 'unstarted'; readonly code: string }
  | { readonly kind: 'exit'; readonly status: number | null; readonly signal: string | null }
  | { readonly kind: 'flood'; readonly stream: keyof OutputLimits }
  | { readonly kind: 'unread' | 'late' | 'killed' };

/** How long `kill` waits for a process that the system is slow to end. */
const KILL_WAIT_MS = 1000;

/**
 * A process that takes one input and gives one output. It starts at once and may wait for its input; while it
 * waits it does not keep this process alive. Whatever the outcome, its whole group is then killed.
 */
export class OneShot {
  readonly #limits: OutputLimits;
  readonly #outcome = deferred<Outcome>();
  readonly #gone = deferred<void>();
  readonly #stdout: Buffer[] = [];
  /** A success needs them all. */
  readonly #awaited = new Set(['stdin', 'stdout', 'stderr', 'exit']);
  #started: Started | undefined;
  #input: string | undefined;
  #inputRefused = false;
  #ended = false;

  constructor(command: Command, limits: OutputLimits) {
    this.#limits = limits;
    this.#start(command).catch((failure) => this.#failToStart(failure));
  }

  /** False once it has exited, broken a limit or been killed. */
  get usable(): boolean {
    return !this.#ended;
  }

  /** Writes `input`, closes stdin, and waits for the exit and the end of both outputs. Call it once. */
  async exchange(input: string, limitMs: number): Promise<Outcome> {
    const timer = startTimer(limitMs, () => this.#end({ kind: 'late' }));
    this.#input = input;
    this.#send();
    const outcome = await this.#outcome.promise;
    clearTimeout(timer);
    return outcome;
  }

  /** Resolves when the process is gone. */
  async kill(): Promise<void> {
    this.#end({ kind: 'killed' });
    const timer = setTimeout(this.#gone.resolve, KILL_WAIT_MS);
    await this.#gone.promise;
    clearTimeout(timer);
  }

  async #start(command: Command): Promise<void> {
    const pipes = await takePipes();
    if (this.#ended) {
      closePipes(pipes);
      return this.#gone.resolve();
    }
    this.#started = startInGroup(command, pipes);
    const { child, streams } = this.#started;
    child.on('error', (failure) => this.#failToStart(failure));
    child.on('exit', (status, signal) => this.#exited(status, signal)).unref();
    if (!streams) return;
    // A failed write is seen by its callback, and a failed read as a reply that is cut short.
    for (const stream of streams) stream.on('error', () => {}).unref();
    this.#collect('stdout', streams[1]);
    this.#collect('stderr', streams[2]);
    this.#send();
  }

  #failToStart({ code = 'UNKNOWN' }: NodeJS.ErrnoException): void {
    this.#end({ kind: 'unstarted', code });
    this.#gone.resolve();
  }

  #send(): void {
    const stdin = this.#started?.streams?.[0];
    if (!stdin || this.#input === undefined) return;
    stdin.write(this.#input, (failure) => {
      // Node destroys its own kind of stdin when the child exits, which ends the write without an error.
      this.#inputRefused = Boolean(failure) || stdin.destroyed;
      stdin.destroy();
      this.#arrived('stdin');
    });
  }

  #collect(name: keyof OutputLimits, stream: Socket): void {
    let size = 0;
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > this.#limits[name]) this.#end({ kind: 'flood', stream: name });
      else if (name === 'stdout') this.#stdout.push(chunk);
    });
    stream.on('end', () => this.#arrived(name)).on('error', () => this.#arrived(name));
  }

  #exited(status: number | null, signal: string | null): void {
    this.#gone.resolve();
    if (status !== 0) this.#end({ kind: 'exit', status, signal });
    else if (this.#input === undefined) this.#end({ kind: 'unread' });
    else this.#arrived('exit');
  }

  #arrived(part: string): void {
    if (!this.#awaited.delete(part) || this.#awaited.size > 0) return;
    this.#end(this.#inputRefused ? { kind: 'unread' } : { kind: 'done', stdout: Buffer.concat(this.#stdout) });
  }

  #end(outcome: Outcome): void {
    if (this.#ended) return;
    this.#ended = true;
    const { child, streams = [] } = this.#started ?? {};
    // The kill comes first, or a waiting process would read an empty input.
    if (child?.pid !== undefined) killGroup(child.pid);
    for (const stream of streams) stream.destroy();
    this.#outcome.resolve(outcome);
  }
}

function deferred<Value>(): { promise: Promise<Value>; resolve: (value: Value) => void } {
  let resolve: (value: Value) => void = () => {};
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
