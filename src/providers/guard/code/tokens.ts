// A lexer that is just good enough to tell code from strings and comments, in the languages of one-liners.

export type Language = 'python' | 'javascript' | 'perl' | 'ruby' | 'php';

export interface Token {
  /** A `template` is a string with code in it; a `command` is one that a shell runs. */
  readonly kind: 'name' | 'string' | 'template' | 'command' | 'symbol';
  readonly text: string;
  /** Where it stands in its line. */
  readonly column: number;
}

export const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

/** Whether the token is this keyword or symbol, and not a string that reads the same. */
export function isToken(token: Token | undefined, text: string): boolean {
  return token?.text === text && (token.kind === 'symbol' || token.kind === 'name');
}

/** Python's `*args` and JavaScript's `...args`. */
export function isSpread(token: Token | undefined): boolean {
  return isToken(token, '*') || isToken(token, '...');
}

/** How the token changes the depth of brackets. */
export function depthChange(token: Token | undefined): number {
  if (token?.kind !== 'symbol') return 0;
  return CLOSERS[token.text] ? 1 : ')]}'.includes(token.text) ? -1 : 0;
}

const NAME = /[\w$]+/y;
const OPERATOR = /[=!<>]=+|=>|\.\.\.|::|->|\?\.|\?\?|\|\|/y;
const REGULAR_EXPRESSION = /\/(?:\\.|[^/\\\n]){1,200}\//y;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', '\n': '' };

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

/** Where `closer` next stands, or the end. */
function endOf(source: string, closer: string, from: number, escapes: boolean): number {
  let at = from;
  while (at < source.length && !source.startsWith(closer, at)) at += escapes && source[at] === '\\' ? 2 : 1;
  return at;
}

function stringKind(language: Language, quote: string, prefix: string): Token['kind'] {
  if (quote === '`') return language === 'javascript' && prefix !== '$' ? 'template' : 'command';
  if (language === 'python') return /f/i.test(prefix) ? 'template' : 'string';
  return quote === '"' && language !== 'javascript' ? 'template' : 'string';
}

export function tokenise(language: Language, source: string): Token[] {
  const tokens: Token[] = [];
  const slashComments = language === 'javascript' || language === 'php';
  for (let [at, lineStart] = [0, 0]; at < source.length; ) {
    const column = at - lineStart;
    const character = source.charAt(at);
    const last = tokens.at(-1);
    if (character === ' ' || character === '\t' || character === '\r') at++;
    else if (slashComments ? source.startsWith('//', at) : character === '#') at = endOf(source, '\n', at, false);
    else if (slashComments && source.startsWith('/*', at)) at = endOf(source, '*/', at, false) + 2;
    else if (`'"\``.includes(character)) {
      const prefixed =
        last?.kind === 'name' && /^(?:[rbfu]{1,2}|\$)$/i.test(last.text) && source.endsWith(last.text, at);
      const prefix = prefixed ? (tokens.pop()?.text ?? '') : '';
      const quote =
        language === 'python' && source.startsWith(character.repeat(3), at) ? character.repeat(3) : character;
      const end = endOf(source, quote, at + quote.length, true);
      const text = source
        .slice(at + quote.length, end)
        .replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
      tokens.push({ kind: stringKind(language, quote, prefix), text, column });
      at = end + quote.length;
    } else {
      const name = matchAt(NAME, source, at);
      const startsValue =
        last === undefined || isToken(last, 'return') || (last.kind === 'symbol' && !')]'.includes(last.text));
      const pattern =
        character === '/' && language !== 'python' && startsValue ? matchAt(REGULAR_EXPRESSION, source, at) : undefined;
      const text = name ?? pattern ?? matchAt(OPERATOR, source, at) ?? character;
      tokens.push({ kind: name ? 'name' : pattern ? 'string' : 'symbol', text, column });
      at += text.length;
      if (character === '\n') lineStart = at;
    }
  }
  return tokens;
}
