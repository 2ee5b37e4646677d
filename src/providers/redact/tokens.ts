import { FORMATS, type Format } from './formats.ts';
import { Literals } from './literals.ts';
import { looksRandom } from './looks.ts';
import { type Finder, matchAt, type Span } from './span.ts';

/** Where a token may start: not inside a word, though straight after an escape or a terminal's colour code. */
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|\\u[\da-fA-F]{4}|%[\da-fA-F]{2}|\[[\d;]{0,16}[mK])`;
const AT_START = new RegExp(START, 'y');
/** As in documentation: `ghp_xxxx…`. */
const FILLER = /^[xX0_./-]*$/;
const FILLER_SAMPLE = 24;

/** V8 keeps a stack entry for each turn of `x{9,}`, which a long enough run overflows, and none for `x{9}x*`. */
const flat = ({ source }: RegExp) => source.replace(/(\[[^\]]+\]|\\w)\{(\d+),\}/g, '$1{$2}$1*');

const MARKS = new Literals<{ text: string; format: Format }>();
for (const { after, before, ...rest } of FORMATS) {
  const format = {
    ...rest,
    after: new RegExp(flat(after), 'y'),
    before: before && new RegExp(`(?<=${START}(${flat(before)}))`, 'y'),
  };
  for (const text of format.marks) MARKS.add({ text, format });
}

/** One pass finds the marks. A format's own pattern runs only where its mark stands. */
export const findTokens: Finder = (text, spans) => {
  /** A format that has turned a run down does not try again inside it, which would take quadratic time. */
  let refusedUntil: Map<Format, number> | undefined;
  let maskedUntil = 0;
  MARKS.scan(text, ({ text: mark, format }, at) => {
    if (at < maskedUntil || at < (refusedUntil?.get(format) ?? 0)) return;
    const token = tokenAt(text, at, mark, format);
    if (token?.secret) {
      spans.push(token);
      maskedUntil = token.end;
    } else if (token) refusedUntil = (refusedUntil ?? new Map()).set(format, token.end);
  });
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
