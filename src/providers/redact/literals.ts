/** The hash moves 5 bits for each character, so it covers the last three. */
const WINDOW = 3;
const SLOTS = 1 << (5 * WINDOW);
const CODES = 128;

const roll = (hash: number, code: number) => ((hash << 5) ^ (code & (CODES - 1))) & (SLOTS - 1);
const hashAt = (text: string, at: number) =>
  roll(roll(roll(0, text.charCodeAt(at)), text.charCodeAt(at + 1)), text.charCodeAt(at + 2));

/**
 * Finds any of many texts in one pass, by a hash of their first characters. A regular expression of them all takes
 * three times as long, and longer the more there are.
 */
export class Literals<Entry extends { readonly text: string }> {
  readonly #used = new Uint8Array(SLOTS);
  readonly #entries = new Map<number, Entry[]>();

  /** The text has at least two characters. With only two, it is not found at the very end. */
  add(entry: Entry): void {
    const { text } = entry;
    const starts =
      text.length >= WINDOW ? [text] : Array.from({ length: CODES }, (_, code) => text + String.fromCharCode(code));
    for (const hash of starts.map((start) => hashAt(start, 0))) {
      if (!this.#used[hash]) this.#entries.set(hash, []);
      this.#used[hash] = 1;
      this.#entries.get(hash)?.push(entry);
    }
  }

  /** Visits each place where an entry stands: from the left, and at one place in the order of adding. */
  scan(text: string, visit: (entry: Entry, at: number) => void): void {
    for (let at = this.#next(text, 0); at >= 0; at = this.#next(text, at + 1)) {
      for (const entry of this.#entries.get(hashAt(text, at)) ?? [])
        if (text.startsWith(entry.text, at)) visit(entry, at);
    }
  }

  #next(text: string, from: number): number {
    if (from + WINDOW > text.length) return -1;
    const used = this.#used;
    let hash = roll(roll(0, text.charCodeAt(from)), text.charCodeAt(from + 1));
    for (let last = from + WINDOW - 1; last < text.length; last++) {
      hash = roll(hash, text.charCodeAt(last));
      if (used[hash]) return last - WINDOW + 1;
    }
    return -1;
  }
}
