// Quoted strings and heredocs: first a flat list of pieces, on which spaces are stripped, and then their tree.
import type { Cursor } from './cursor.ts';
import { parseExpression, parseLoop } from './expressions.ts';
import { HclFault } from './fault.ts';
import type { Expression, Loop, Span } from './syntax.ts';

const CLOSERS = ['else', 'endif', 'endfor'] as const;

type Sequence =
  | { readonly type: 'interpolation'; readonly expression: Expression }
  | { readonly type: 'if'; readonly expression: Expression }
  | { readonly type: 'for'; readonly loop: Loop }
  | { readonly type: 'closer'; readonly word: (typeof CLOSERS)[number] };
type Text = Span & { readonly type: 'text'; text: string };
type Piece = Text | (Span & Sequence & { readonly stripsBefore: boolean; readonly stripsAfter: boolean });

const QUOTED_TEXT = /[^"\\$%\r\n]+/y;
const HEREDOC_TEXT = /[^$%\r\n]+/y;
/** `$${` and `%%{` stand for `${` and `%{`. */
const SIGN = /\$(\$\{)|%(%\{)|([$%])(?!\{)/y;
const ESCAPE = /\\(?:([nrt"\\])|u([\dA-Fa-f]{4})|U([\dA-Fa-f]{8}))/y;
const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
const LINE_END = /\r?\n/y;
const NOT_ASCII = /[\u0080-\uffff]/;
/** Normalising takes time in the square of a run of marks. */
const LONG_RUN_OF_MARKS = /(?<!\p{M})\p{M}{256}/u;

export function parseQuoted(cursor: Cursor): Expression {
  const from = cursor.start();
  cursor.advance(1);
  const pieces: Piece[] = [];
  for (;;) {
    readText(cursor, pieces, () => cursor.match(QUOTED_TEXT)?.[0] ?? readEscape(cursor));
    const character = cursor.text.charAt(cursor.at);
    if (character === '"') break;
    if (character !== '$' && character !== '%') {
      const message = 'This string is not closed on its line. For several lines, write \\n or use a heredoc (<<EOT).';
      throw cursor.fault(message, { from: pieces.length > 1 ? cursor.at : from, to: cursor.at });
    }
    pieces.push(readSequence(cursor));
  }
  cursor.advance(1);
  stripSpaces(pieces);
  return assemble(cursor, pieces, { from, to: cursor.end });
}

export function parseHeredoc(cursor: Cursor): Expression {
  const from = cursor.start();
  const flush = cursor.match(/<<-?/y)?.[0] === '<<-';
  const marker = cursor.matchName();
  if (!marker || !cursor.match(LINE_END)) {
    throw cursor.fault('A heredoc starts with <<NAME or <<-NAME, and then the line ends.', { from, to: cursor.at });
  }
  const pieces: Piece[] = [];
  for (;;) {
    const lineEnd = cursor.text.indexOf('\n', cursor.at);
    if (lineEnd < 0) {
      const message = 'This heredoc is never closed. Its marker must stand alone on a line, with a line end after it.';
      throw cursor.fault(message, { from, to: marker.to });
    }
    const line = cursor.text.slice(cursor.at, lineEnd);
    if (line.trim() === marker.name && !line.slice(0, -1).includes('\r')) {
      cursor.advance(lineEnd - cursor.at);
      break;
    }
    readHeredocLine(cursor, pieces);
  }
  stripSpaces(pieces);
  if (flush) stripIndentation(pieces);
  return assemble(cursor, pieces, { from, to: cursor.end });
}

function readHeredocLine(cursor: Cursor, pieces: Piece[]): void {
  let ended = false;
  const readPlain = () => {
    const text = cursor.match(HEREDOC_TEXT)?.[0] ?? cursor.match(LINE_END)?.[0];
    ended = text?.endsWith('\n') === true;
    return text;
  };
  for (;;) {
    readText(cursor, pieces, readPlain, () => ended);
    if (ended || cursor.at === cursor.text.length) return;
    if (cursor.text[cursor.at] === '\r') throw cursor.unexpected('');
    pieces.push(readSequence(cursor));
  }
}

function readText(cursor: Cursor, pieces: Piece[], readPlain: () => string | undefined, isDone?: () => boolean): void {
  const from = cursor.at;
  let text = '';
  while (!isDone?.()) {
    const part = readPlain() ?? cursor.match(SIGN)?.findLast(Boolean);
    if (part === undefined) break;
    text += part;
  }
  if (text) pieces.push({ type: 'text', text, from, to: cursor.at });
}

function readEscape(cursor: Cursor): string | undefined {
  const from = cursor.at;
  if (cursor.text[from] !== '\\') return undefined;
  const [, letter, short, long] = cursor.match(ESCAPE) ?? [];
  if (letter) return ESCAPED[letter] ?? letter;
  const point = Number.parseInt(short ?? long ?? '', 16);
  if (point <= 0x10ffff && (point < 0xd800 || point > 0xdfff)) return String.fromCodePoint(point);
  const message = 'The escapes are \\n, \\r, \\t, \\", \\uXXXX and \\UXXXXXXXX. For a backslash itself, write two.';
  throw cursor.fault(`This escape is not valid. ${message}`, { from, to: from + 1 });
}

/** A whole `${…}` or `%{…}`. */
function readSequence(cursor: Cursor): Piece {
  const from = cursor.at;
  const opening = cursor.match(/[$%]\{~?/y)?.[0] ?? '';
  return cursor.nested(() => {
    const sequence: Sequence = opening.startsWith('$')
      ? { type: 'interpolation', expression: parseExpression(cursor) }
      : readDirective(cursor);
    const stripsAfter = cursor.take('~}');
    if (!stripsAfter && !cursor.take('}')) {
      throw cursor.unclosed(from + 1, 'The closing } must come here. For the text ${ or %{, write $${ or %%{.');
    }
    return { stripsBefore: opening.endsWith('~'), stripsAfter, from, to: cursor.end, ...sequence };
  }, 'ignored');
}

function readDirective(cursor: Cursor): Sequence {
  if (cursor.takeKeyword('if')) return { type: 'if', expression: parseExpression(cursor) };
  if (cursor.takeKeyword('for')) return { type: 'for', loop: parseLoop(cursor) };
  const word = CLOSERS.find((keyword) => cursor.takeKeyword(keyword));
  if (!word) throw cursor.unexpected('After %{ comes if, else, endif, for or endfor. For the text %{, write %%{.');
  return { type: 'closer', word };
}

function stripSpaces(pieces: readonly Piece[]): void {
  for (const [index, piece] of pieces.entries()) {
    if (piece.type === 'text') continue;
    const [before, after] = [pieces[index - 1], pieces[index + 1]];
    if (piece.stripsBefore && before?.type === 'text') before.text = before.text.trimEnd();
    if (piece.stripsAfter && after?.type === 'text') after.text = after.text.trimStart();
  }
}

const endsLine = (piece: Piece | undefined) => piece?.type === 'text' && piece.text.endsWith('\n');
const indentOf = (piece: Piece) => (piece.type === 'text' ? piece.text.length - piece.text.trimStart().length : 0);

/** Blank lines neither count nor change. */
function stripIndentation(pieces: readonly Piece[]): void {
  const isBlank = (piece: Piece) => piece.type === 'text' && endsLine(piece) && !piece.text.trim();
  const starts = pieces.filter((piece, index) => (index === 0 || endsLine(pieces[index - 1])) && !isBlank(piece));
  const common = starts.reduce((least, piece) => Math.min(least, indentOf(piece)), Number.POSITIVE_INFINITY);
  for (const piece of starts) if (piece.type === 'text') piece.text = piece.text.slice(common);
}

function literal(text: string, { from, to }: Span): Expression {
  if (!NOT_ASCII.test(text)) return { type: 'literal', value: text, from, to };
  if (LONG_RUN_OF_MARKS.test(text)) {
    throw new HclFault('too_large', 'This text has more than 255 combining marks in a row.', { from, to });
  }
  return { type: 'literal', value: text.normalize(), from, to };
}

function assemble(cursor: Cursor, pieces: readonly Piece[], span: Span): Expression {
  if (pieces.every((piece) => piece.type === 'text')) return literal(pieces.map(({ text }) => text).join(''), span);
  const [only] = pieces;
  if (pieces.length === 1 && only?.type === 'interpolation')
    return { type: 'wrapped', inner: only.expression, ...span };

  let next = 0;
  /** Up to the first directive that it does not open itself. */
  const readParts = (): Expression => {
    const parts: Expression[] = [];
    for (let piece = pieces[next]; piece && piece.type !== 'closer'; piece = pieces[next]) {
      next++;
      parts.push(readPart(piece));
    }
    return { type: 'template', parts, ...span };
  };
  const takeCloser = (word: string) => {
    const piece = pieces[next];
    return piece?.type === 'closer' && piece.word === word ? pieces[next++] : undefined;
  };
  const close = (opening: Piece, word: string) => {
    const closer = takeCloser(word);
    if (!closer) throw cursor.fault(`This template needs %{ ${word} }.`, pieces[next] ?? opening);
    return { from: opening.from, to: closer.to };
  };
  const readPart = (piece: Exclude<Piece, { type: 'closer' }>): Expression => {
    if (piece.type === 'text') return literal(piece.text, piece);
    if (piece.type === 'interpolation') return piece.expression;
    const body = cursor.nested(readParts);
    if (piece.type === 'for') return { type: 'template_loop', loop: piece.loop, body, ...close(piece, 'endfor') };
    const no = takeCloser('else') ? cursor.nested(readParts) : literal('', piece);
    return { type: 'conditional', test: piece.expression, yes: body, no, ...close(piece, 'endif') };
  };
  const template = readParts();
  const stray = pieces[next];
  if (stray) throw cursor.fault('This directive has no %{ if } or %{ for } before it.', stray);
  return template;
}
