import type { Path, Range } from './diagnostic.ts';

const MASK = '•••';
const MOST_INDENT = 40;

export interface Excerpt {
  readonly text: string;
  /** Carets under the fault. */
  readonly pointer: string;
}

/**
 * The outline of a fault's source line. It does not rely on the line being parsed rightly: all that it keeps is the
 * indentation and the key at or before the fault, if the diagnostic's path names that key anyway. The rest is masked
 * at a fixed length, or left out.
 */
export function maskedExcerpt(line: string, { start, end }: Range, path: Path): Excerpt {
  const from = start.column - 1;
  const to = end.line === start.line ? end.column - 1 : line.length;
  const keys = path.filter((part) => typeof part === 'string');
  const before = outlineBefore(line.slice(0, from), keys);
  const fault = line.slice(from, to);
  const rest = line.slice(to);
  const separator = fault && /^\s*([:=])/.exec(rest)?.[1];
  const shown = separator && keys.flatMap(spellings).includes(fault) ? fault : mask(fault || rest);
  const after = separator ? `${separator} ${mask(rest.trimStart().slice(1))}` : '';
  return {
    text: `${before}${shown}${after}`.trimEnd(),
    pointer: ' '.repeat(before.length) + '^'.repeat(Math.max(1, shown.length)),
  };
}

const mask = (text: string) => (text.trim() ? MASK : '');
const spellings = (key?: string) => (key === undefined ? [] : [key, `"${key}"`, `'${key}'`]);

function outlineBefore(text: string, keys: readonly string[]): string {
  const indent = /^[ \t]*(- +)?/.exec(text)?.[0] ?? '';
  const margin = indent.replaceAll('\t', ' ').slice(-MOST_INDENT);
  const body = text.slice(indent.length).trimEnd();
  if (!body) return margin;
  const separator = /[:=]$/.exec(body)?.[0];
  const head = body.slice(0, -1).trimEnd();
  const key = separator && spellings(keys.at(-1)).findLast((spelling) => head.endsWith(spelling));
  if (key) return `${margin}${head === key ? '' : `${MASK} `}${key}${separator} `;
  const opening = keys.flatMap(spellings).find((spelling) => body.startsWith(`${spelling}:`));
  return `${margin}${opening ? `${opening}: ` : ''}${MASK} `;
}
