import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { killGroup } from '../../process/groups.ts';
import { type Command, type Started, startInGroup } from '../../process/start.ts';
import { awaitPipes } from '../pipes.ts';

const TERMINATE_MS = 1000;
const KILL_MS = 5000;
/** A process that has left the group may hold the output open. */
const LAST_OUTPUT_MS = 200;
/** Of stderr. A longer one is left out whole, since a cut could split a secret. */
const LONGEST_LINE = 64 * 1024;

/**
 * MCP on a program's stdio. The SDK's own transport adds variables to the environment, and leaves the program's
 * children running.
 */
export class ProgramTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Once the program is gone, says how, in words that follow "It". */
  ending: string | undefined;
  /** Its last line on stderr. */
  lastWords = '';
  readonly #command: Command;
  readonly #onStderr: (line: string) => void;
  #started: Started | undefined;
  #unendedLine = '';
  #gone: Promise<void> = Promise.resolve();

  constructor(command: Command, onStderr: (line: string) => void) {
    this.#command = command;
    this.#onStderr = onStderr;
  }

  async start(): Promise<void> {
    this.#started = startInGroup(this.#command, await awaitPipes());
    const { child, streams } = this.#started;
    this.#gone = new Promise<void>((resolve) => {
      child.on('error', ({ code }: NodeJS.ErrnoException) => {
        this.ending ??= `could not be started (${code})`;
        resolve();
      });
      child.on('exit', (status, signal) => {
        this.ending ??= signal ? `was ended by ${signal}` : `exited with status ${status}`;
        this.#kill();
        const closed = (streams?.slice(1) ?? []).map(
          (each) => each.closed || new Promise((done) => each.on('close', done)),
        );
        void Promise.all(closed).then(() => resolve());
        setTimeout(resolve, LAST_OUTPUT_MS).unref();
      });
    }).then(() => this.onclose?.());
    if (!streams) return;

    const [, stdout, stderr] = streams;
    for (const stream of streams) stream.on('error', () => {});
    const buffer = new ReadBuffer();
    stdout.on('data', (chunk: Buffer) => this.#read(buffer, chunk));
    stderr.setEncoding('utf8').on('data', (piece: string) => this.#hear(piece));
    stderr.on('end', () => this.#hear('\n'));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    // A write that fails is followed by the exit, which says more.
    this.#started?.streams?.[0].write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#started?.streams?.[0].destroy();
    const timers = [
      setTimeout(() => this.#started?.child.kill('SIGTERM'), TERMINATE_MS),
      setTimeout(() => this.#kill(), KILL_MS),
    ];
    await this.#gone;
    timers.forEach(clearTimeout);
  }

  #read(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      this.ending ??= 'was stopped, as it wrote a message that is too large';
      this.#kill();
      return;
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Some servers log JSON there, which MCP's own client passes over too.
      }
    }
  }

  #hear(piece: string): void {
    const lines = (this.#unendedLine + piece).split(/[\r\n]/);
    this.#unendedLine = (lines.pop() ?? '').slice(0, LONGEST_LINE + 1);
    for (const line of lines.filter((each) => each.trim())) {
      this.lastWords = line.length > LONGEST_LINE ? '[A line that is too long to show]' : line;
      this.#onStderr(this.lastWords);
    }
  }

  #kill(): void {
    const pid = this.#started?.child.pid;
    if (pid !== undefined) killGroup(pid);
  }
}
