import { HclFault } from './fault.ts';
import type { Name, Span } from './syntax.ts';

const MOST_NESTING = 128;

const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
const PLAIN_NAME = /[A-Za-z_][\w-]*/y;

/** What people type or paste where HCL wants something else. */
const STRAY_CHARACTERS: readonly (readonly [characters: string, message: string])[] = [
  ["'`", 'A string goes between double quotes.'],
  ['“”‘’', 'This is a curly quote. A string goes between straight double quotes.'],
  [';', 'HCL has no semicolons. Put each argument on a line of its own.'],
  ['\r', 'This carriage return has no line feed after it. Save the file with LF or CRLF line ends.'],
  ['\u00A0\u2007\u202F\u3000', 'This looks like a space, but is another character. Type a plain space.'],
  ['\uFEFF\u200B', 'There is an invisible character here. Delete it.'],
];

/** A place in HCL text. Every look at the next token first passes over spaces and comments. */
export class Cursor {
  readonly text: string;
  at = 0;
  /** Just past the last token taken. */
  end = 0;
  #depth = 0;
  #seesNewlines = true;

  constructor(text: string) {
    this.text = text;
  }

  /** The next token's first character: `\n` for either line end, and the empty string at the end of the text. */
  peek(): string {
    const { text } = this;
    for (;;) {
      const character = text.charAt(this.at);
      if (character === ' ' || character === '\t' || (character === '\n' && !this.#seesNewlines)) {
        this.at++;
      } else if (character === '\r' && text[this.at + 1] === '\n') {
        if (this.#seesNewlines) return '\n';
        this.at += 2;
      } else if (character === '#' || (character === '/' && text[this.at + 1] === '/')) {
        const lineEnd = text.indexOf('\n', this.at);
        this.at = lineEnd < 0 ? text.length : lineEnd;
      } else if (character === '/' && text[this.at + 1] === '*') {
        const close = text.indexOf('*/', this.at + 2);
        if (close < 0) throw this.fault('This comment is never closed with */.', { from: this.at, to: this.at + 2 });
        this.at = close + 2;
      } else {
        return character;
      }
    }
  }

  /** Where the next token starts. */
  start(): number {
    this.peek();
    return this.at;
  }

  sees(token: string): boolean {
    return this.text.startsWith(token, this.start());
  }

  take(token: string): boolean {
    if (!this.sees(token)) return false;
    this.advance(token.length);
    return true;
  }

  /** A lone `=` or `:`, and not the start of `==`, `=>` or `::`. */
  takeSeparator(separator: '=' | ':'): boolean {
    return !this.sees(separator + separator) && !this.sees('=>') && this.take(separator);
  }

  expect(token: string, message: string): void {
    if (!this.take(token)) throw this.unexpected(message);
  }

  /** Whether there was at least one. */
  takeNewlines(): boolean {
    const found = this.peek() === '\n';
    while (this.peek() === '\n') this.at = this.text.indexOf('\n', this.at) + 1;
    return found;
  }

  /** Takes what a sticky pattern matches right here, with no space before it. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.advance(found[0].length);
    return found;
  }

  /** A name right here, with no space before it. */
  matchName(): Name | undefined {
    const from = this.at;
    let name = this.match(PLAIN_NAME)?.[0];
    // The Unicode pattern is slow to compile, and most files never need it.
    if (this.text.charCodeAt(this.at) > 0x7f) {
      this.at = from;
      name = this.match(NAME)?.[0];
    }
    return name === undefined ? undefined : { name, from, to: this.at };
  }

  takeName(): Name | undefined {
    this.peek();
    return this.matchName();
  }

  takeKeyword(keyword: string): boolean {
    const { at, end } = this;
    if (this.sees(keyword) && this.takeName()?.name === keyword) return true;
    this.at = at;
    this.end = end;
    return false;
  }

  advance(length: number): void {
    this.at += length;
    this.end = this.at;
  }

  /** Reads one level deeper. Line ends count as space there if `newlines` is `ignored`. */
  nested<Result>(read: () => Result, newlines?: 'seen' | 'ignored'): Result {
    if (++this.#depth > MOST_NESTING) {
      const span = { from: this.at, to: this.at };
      throw new HclFault('too_deep', `This is nested more than ${MOST_NESTING} levels deep.`, span);
    }
    const outside = this.#seesNewlines;
    if (newlines) this.#seesNewlines = newlines === 'seen';
    const result = read();
    this.#seesNewlines = outside;
    this.#depth--;
    return result;
  }

  fault(message: string, span: Span): HclFault {
    return new HclFault('syntax', message, span);
  }

  /** A fault at the next token. A character that HCL never takes there has its own message. */
  unexpected(message: string): HclFault {
    const character = this.peek();
    const stray = STRAY_CHARACTERS.find(([characters]) => character && characters.includes(character));
    return this.fault(stray?.[1] ?? message, { from: this.at, to: this.at + (character.trim() ? 1 : 0) });
  }

  /** Like `unexpected`, but if the text ends here it points at the bracket that is still open. */
  unclosed(opening: number, message: string): HclFault {
    if (this.peek()) return this.unexpected(message);
    return this.fault(`This ${this.text[opening]} is never closed.`, { from: opening, to: opening + 1 });
  }
}
