import { hash } from 'node:crypto';

const SLOTS = 2 ** 21;
const PROBES = 16;

/** Tells a call that was met before, in a fixed 16 MiB. Past a million calls it begins to forget some. */
export class Repeats {
  /** 52 bits of each identity's hash, plus one, so that 0 is an empty slot. */
  readonly #slots = new Float64Array(SLOTS);

  /** Notes the identity, and says whether it had been noted already. */
  meet(identity: string): boolean {
    const mark = Number.parseInt(hash('sha256', identity).slice(0, 13), 16) + 1;
    let slot = mark % SLOTS;
    for (let tries = 1; tries < PROBES && this.#slots[slot] !== 0 && this.#slots[slot] !== mark; tries++)
      slot = (slot + 1) % SLOTS;
    const known = this.#slots[slot] === mark;
    this.#slots[slot] = mark;
    return known;
  }
}
