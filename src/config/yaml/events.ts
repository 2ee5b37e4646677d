import { type Event, parseEvents, YAMLException } from 'js-yaml';
import { STRAY_TEXTS, type StrayText, strayTextNear } from '../stray-text.ts';

export interface SyntaxFault {
  readonly code: string;
  readonly message: string;
  readonly offset: number;
}

/** Offsets refer to `text`, which differs from the input only in the indentation of closing brackets. */
export type Parsed = { readonly text: string } & ({ readonly events: Event[] } | { readonly fault: SyntaxFault });

export const DEEPEST = 32;
export const TOO_DEEP = `Nesting goes deeper than ${DEEPEST} levels, counted with aliases expanded.`;

/** Bounds the characters read in all, so that parsing again stays cheap. */
const MOST_REREAD = 16_000_000;

/**
 * YAML wants a closing bracket on a line of its own to be indented further than its key. People align the two, and
 * most parsers let them, so such a line is moved right and the text is parsed again.
 */
export function parseToEvents(input: string): Parsed {
  for (let text = input, read = 0; ; read += text.length) {
    try {
      return { text, events: parseEvents(text, { maxDepth: 2 * DEEPEST }) };
    } catch (failure) {
      if (!(failure instanceof YAMLException)) throw failure;
      const { position = 0, column = 0 } = failure.mark ?? {};
      const atBracket = failure.reason === 'deficient indentation' && /[\]}]/.test(text.charAt(position));
      if (!atBracket || read > MOST_REREAD) return { text, fault: explain(failure.reason, text, position) };
      text = `${text.slice(0, position - column)} ${text.slice(position - column)}`;
    }
  }
}

/** The parser's own reasons can quote the source, so none is passed on. */
const EXPLANATIONS: readonly (readonly [RegExp, string])[] = [
  [/^tab /, 'A tab is used for indentation. Use spaces.'],
  [/^deficient/, 'A bracket or quote above is not closed, or this line is not indented enough to continue it.'],
  [/^bad indentation/, 'The indentation is wrong, or a value that holds ": " lacks quotes.'],
  [/^unexpected end.*quoted/, 'A quote is not closed.'],
  [/^unexpected end.*flow/, 'A bracket is not closed.'],
  [/^missed comma/, 'A comma or a closing bracket is missing.'],
  [/^expected the node content/, 'There is a comma too many.'],
  [/^(expected ':'|can not read a block mapping|a whitespace)/, 'A key must be followed by a colon and a space.'],
  [/^(unknown escape|expected hexa|expected a valid Uni)/, 'This escape is not valid. Write a backslash as \\\\.'],
  [/^(null byte|the stream contains|expected valid JSON)/, 'A control character must be escaped, in double quotes.'],
  [/\b(tag|anchor|alias)\b/i, 'A tag, anchor or alias is malformed. Quote a value that starts with !, & or *.'],
  [/^end of the stream/, 'This does not belong to what stands above it. Check the indentation, brackets and colons.'],
];

const STRAY_IN_YAML: readonly StrayText[] = [
  ...STRAY_TEXTS,
  [/(?<=^[ \t]{0,80})\/[/*]/m, 'A comment must start with #.'],
  [/(?<=^|[:-]|^ {1,80})[\u00a0\u3000]/m, 'A no-break or wide space stands where a plain space is needed.'],
];

function explain(reason: string, text: string, offset: number): SyntaxFault {
  if (reason.startsWith('nesting exceeded')) return { code: 'too_deep', message: TOO_DEEP, offset };
  const fault = (cause: string, at: number) => ({
    code: 'syntax',
    message: `This is not valid YAML or JSON. ${cause}`.trim(),
    offset: at,
  });
  const stray = strayTextNear(text, offset, STRAY_IN_YAML);
  if (stray) return fault(stray.cause, stray.offset);
  return fault(EXPLANATIONS.find(([pattern]) => pattern.test(reason))?.[1] ?? '', offset);
}
