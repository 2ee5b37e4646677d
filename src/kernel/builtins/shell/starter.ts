// Node takes milliseconds to start a process, and stands still meanwhile. So a small bash starts each command's own
// bash, ahead of time, while the model thinks.
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Environment } from '../../../engine/call.ts';
import { killGroup, watchGroup } from '../../../process/groups.ts';
import { type Started, startInGroup } from '../../../process/start.ts';
import { awaitPipes } from '../../pipes.ts';

/** Says its id, waits for one command, and runs it with no input and no arguments. One line, so errors count from 1. */
const RUNNER = [
  String.raw`printf '\0%s %s\n' "$1" $$`,
  `IFS= read -r -d '' && cd -- "$2" || exit`,
  'set -- "$REPLY"',
  'unset REPLY OLDPWD',
  'exec </dev/null',
  'eval "shift; $1"',
].join('; ');

/** Gives each runner a process group, and ends what is left of that before it says the status. */
const STARTER = String.raw`exec 2>/dev/null; set -m
while :; do
  "$BASH" --norc -c "$1" bash "$2" "$3" <&0 2>&1 &
  wait $!; status=$?
  kill -s KILL -- -$!
  printf '\0%s %s\n' "$2" $status || exit
done`;

export interface Run {
  /** 128 and the number of a signal, if one ended it. Undefined if the starter itself was ended. */
  readonly status: Promise<number | undefined>;
  kill(): void;
}

/** Runs one command at a time. Both of a command's streams come on one pipe, between two marks that carry a number. */
export class Starter {
  readonly #mark: RegExp;
  readonly #child: Started['child'];
  readonly #streams: readonly Socket[];
  readonly #numbers: number[] = [];
  #onChange = () => {};
  #onOutput: ((text: string) => void) | undefined;
  #held = '';
  #hasRun = false;
  #heardStray = false;
  #usable = true;

  static async start(bash: string, cwd: string, env: Environment): Promise<Starter> {
    const nonce = randomBytes(12).toString('hex');
    const argv = [bash, '--norc', '-c', STARTER, 'reins-shell', RUNNER, nonce, cwd] as const;
    return new Starter(startInGroup({ argv, cwd, env }, await awaitPipes()), nonce);
  }

  private constructor({ child, streams }: Started, nonce: string) {
    this.#mark = new RegExp(`\0${nonce} (\\d+)\n`);
    this.#child = child;
    this.#streams = streams ?? [];
    child.on('error', this.close).on('exit', this.close);
    for (const stream of this.#streams) stream.on('error', this.close);
    streams?.[1].setEncoding('utf8').on('data', (piece: string) => this.#read(piece));
  }

  /** False once it has gone, or once a process that left its group has written between commands. */
  get usable(): boolean {
    return this.#usable && !this.#heardStray;
  }

  async run(command: string, onOutput: (text: string) => void): Promise<Run> {
    const pid = await this.#nextNumber();
    if (pid === undefined) throw new Error('bash could not be started.');
    watchGroup(() => ({ pid }));
    this.#onOutput = onOutput;
    this.#hasRun = true;
    this.#streams[0]?.write(`${command}\0`);
    const kill = () => killGroup(pid);
    return { kill, status: this.#nextNumber().finally(kill) };
  }

  readonly close = (): void => {
    this.#usable = false;
    if (this.#child.pid !== undefined) killGroup(this.#child.pid);
    for (const stream of this.#streams) stream.destroy();
    this.#onChange();
  };

  async #nextNumber(): Promise<number | undefined> {
    while (this.#numbers.length === 0 && this.#usable) await new Promise<void>((resolve) => (this.#onChange = resolve));
    return this.#numbers.shift();
  }

  #read(piece: string): void {
    let text = this.#held + piece;
    for (let mark = this.#mark.exec(text); mark; mark = this.#mark.exec(text)) {
      this.#output(text.slice(0, mark.index));
      this.#onOutput = undefined;
      this.#numbers.push(Number(mark[1]));
      text = text.slice(mark.index + mark[0].length);
    }
    // A mark may be cut in two.
    this.#held = /\0[\da-f ]*$/.exec(text.slice(-64))?.[0] ?? '';
    this.#output(text.slice(0, text.length - this.#held.length));
    this.#onChange();
  }

  #output(text: string): void {
    if (this.#onOutput) this.#onOutput(text);
    else if (text && this.#hasRun) this.#heardStray = true;
  }
}
