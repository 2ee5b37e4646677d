// Calls in both directions over a pair of streams, a line of JSON each. What else is printed there is passed over.
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { eachLine } from '../../../process/lines.ts';
import { type Reply, replyOf, resultOf } from '../../runtime/questions.ts';

/** It and `hello` are the same in every version, so that any two can tell that they differ. */
const MARK = 'reins-fleet ';

type Methods<Side> = { [Name in keyof Side]: (...args: never[]) => Promise<unknown> };
type Call = { id: number; method: string; args: unknown[] };
type Message = Call | { id: number; reply: Reply<unknown> };

export class PeerGone extends Error {}

export class Peer<Other extends Methods<Other>> {
  /** The input has ended, or held a message that could not be read. */
  readonly closed: Promise<unknown>;
  readonly #output: Writable;
  readonly #own: Map<string, (...args: unknown[]) => unknown>;
  readonly #waiting = new Map<number, (reply?: Reply<unknown>) => void>();
  #calls = 0;
  #isOpen = true;

  /** `own` has the methods that the other side may call. */
  constructor(input: Readable, output: Writable, own: object) {
    this.#output = output.on('error', () => {});
    this.#own = new Map(Object.entries(own));
    this.closed = Promise.race([this.#read(input), once(output, 'error')])
      .catch(() => {})
      .then(() => {
        this.#isOpen = false;
        for (const settle of this.#waiting.values()) settle();
      });
  }

  call<Name extends keyof Other & string>(method: Name, ...args: Parameters<Other[Name]>): ReturnType<Other[Name]> {
    return this.#call(method, args) as ReturnType<Other[Name]>;
  }

  async #call(method: string, args: unknown[]): Promise<unknown> {
    const id = ++this.#calls;
    const reply = await new Promise<Reply<unknown> | undefined>((settle) => {
      if (!this.#isOpen) return settle(undefined);
      this.#waiting.set(id, settle);
      this.#send({ id, method, args });
    });
    this.#waiting.delete(id);
    if (!reply) throw new PeerGone('The other side ended before it answered.');
    return resultOf(reply);
  }

  #send(message: Message): void {
    // The first line break ends whatever a shell has left unfinished.
    this.#output.write(`\n${MARK}${JSON.stringify(message)}\n`);
  }

  async #read(input: Readable): Promise<void> {
    for await (const line of eachLine(input))
      if (line.startsWith(MARK)) this.#take(JSON.parse(line.slice(MARK.length)));
  }

  #take(message: Message): void {
    if ('reply' in message) this.#waiting.get(message.id)?.(message.reply);
    else void replyOf(this.#perform(message)).then((reply) => this.#send({ id: message.id, reply }));
  }

  async #perform({ method, args }: Call): Promise<unknown> {
    const perform = this.#own.get(method);
    if (!perform) throw new Error('There is no such call.');
    return perform(...args);
  }
}
