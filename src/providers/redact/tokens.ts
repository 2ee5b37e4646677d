import { FORMATS, type Format } from './formats.ts';
import { looksRandom } from './looks.ts';
import { anyOf, type Finder, matchAt, type Span } from './span.ts';

/** Where a token may start: not inside a word, though straight after an escape or a terminal's colour code. */
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|\\u[\da-fA-F]{4}|%[\da-fA-F]{2}|\[[\d;]{0,16}[mK])`;
const AT_START = new RegExp(START, 'y');
/** As in documentation: `ghp_xxxx…`. */
const FILLER = /^[xX0_./-]*$/;
const FILLER_SAMPLE = 24;

/** V8 keeps a stack entry for each turn of `x{9,}`, which a long enough run overflows, and none for `x{9}x*`. */
const flat = ({ source }: RegExp) => source.replace(/(\[[^\]]+\]|\\w)\{(\d+),\}/g, '$1{$2}$1*');

const COMPILED = FORMATS.map((format) => ({
  ...format,
  after: new RegExp(flat(format.after), 'y'),
  before: format.before && new RegExp(`(?<=${START}(${flat(format.before)}))`, 'y'),
}));

const MARKED = COMPILED.flatMap((format) => format.marks.map((mark) => ({ mark, format })));
const MARKS = anyOf(new Set(MARKED.map(({ mark }) => mark)));
const candidates = new Map<string, typeof MARKED>();

/** The formats that may match where a mark stands: its own, and those of the marks that it starts with. */
function candidatesAt(found: string): typeof MARKED {
  const known = candidates.get(found) ?? MARKED.filter(({ mark }) => found.startsWith(mark));
  candidates.set(found, known);
  return known;
}

/** One pass finds the marks. A format's own pattern runs only where its mark stands. */
export const findTokens: Finder = (text, spans) => {
  /** A format that has turned a run down does not try again inside it, which would take quadratic time. */
  let refusedUntil: Map<Format, number> | undefined;
  let from = 0;
  for (let found = matchAt(MARKS, text, from); found; found = matchAt(MARKS, text, from)) {
    from = found.index + 1;
    for (const { mark, format } of candidatesAt(found[0])) {
      if (found.index < (refusedUntil?.get(format) ?? 0)) continue;
      const token = tokenAt(text, found.index, mark, format);
      if (token?.secret) {
        spans.push(token);
        from = token.end;
        break;
      }
      if (token) refusedUntil = (refusedUntil ?? new Map()).set(format, token.end);
    }
  }
};

function tokenAt(text: string, at: number, mark: string, format: Format): (Span & { secret: boolean }) | undefined {
  const { kind, before, labelled, loose } = format;
  const lead = labelled ? '' : leadAt(text, at, before);
  const body = lead === undefined ? undefined : matchAt(format.after, text, at + mark.length)?.[0];
  if (lead === undefined || body === undefined) return undefined;
  const secret = loose ? looksRandom(body) : !FILLER.test(lead + body.slice(-FILLER_SAMPLE));
  const end = at + mark.length + body.length;
  return { start: labelled ? at + mark.length : at - lead.length, end, kind, secret };
}

function leadAt(text: string, at: number, before: RegExp | undefined): string | undefined {
  return before ? matchAt(before, text, at)?.[1] : matchAt(AT_START, text, at)?.[0];
}
