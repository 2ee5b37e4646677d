import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../config/agent/model.ts';
import type { CallPart } from '../protocol.ts';

const DENIALS = { inARow: 3, ofTheLast: 20, most: 8 };

/** Notices an agent that is getting nowhere. */
export class Breakers {
  readonly #doomLoop: Settings['doomLoop'];
  #calls: unknown[] = [];
  #denials: boolean[] = [];

  constructor(doomLoop: Settings['doomLoop']) {
    this.#doomLoop = doomLoop;
  }

  note({ name, input }: Pick<CallPart, 'name' | 'input'>, denied: boolean): void {
    this.#calls = [...this.#calls, [name, input]].slice(-this.#doomLoop.windowSize);
    this.#denials = [...this.#denials, denied].slice(-DENIALS.ofTheLast);
  }

  /** Why the agent must stop, if it must. */
  get tripped(): string | undefined {
    const count = (denials: boolean[]) => denials.filter(Boolean).length;
    if (count(this.#denials.slice(-DENIALS.inARow)) === DENIALS.inARow || count(this.#denials) >= DENIALS.most) {
      return 'Too many tool calls were denied.';
    }
    return this.#isLooping() ? 'The same tool calls kept being repeated.' : undefined;
  }

  /** The window ends in one call, or one cycle of calls, `threshold` times over. */
  #isLooping(): boolean {
    const { threshold } = this.#doomLoop;
    for (let period = 1; period * threshold <= this.#calls.length; period++) {
      const tail = this.#calls.slice(-period * threshold);
      if (tail.every((call, at) => isDeepStrictEqual(call, tail[at % period]))) return true;
    }
    return false;
  }
}
