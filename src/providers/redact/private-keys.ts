import { isPlaceholder, looksRandom } from './looks.ts';
import { type Finder, matchAt, type Span } from './span.ts';

/** The armour of PEM, OpenSSH, PGP and SSH2 keys, and the lines around the secret part of a PuTTY key. */
const ARMOUR = /(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-(Lines|MAC): \d*/g;
/** A run of base64, in which JSON may have escaped some signs. The letter of an escaped line end is not part of it. */
const RUN = /\\[nrt]|((?:[A-Za-z0-9+/=]+|\\\/|\\u00(?:2[bB]|3[dD]))+)/g;
/** What may stand between the lines of a bare key: line ends, also escaped, line numbers and a diff's signs. */
const BARE_GAP = /^(?:[\s\d:|>#→+-]|\\+[nrt])*$/;
/** What follows a key's short last line, but not a file name that grep put before it. */
const LINE_END = /[\s"'`\\]|-{4}|\.{3}|…|$/y;

const USUAL_LINE = 60;
const LEAST_FULL_LINE = 40;
const LEAST_FIRST_LINE = 16;
const LEAST_CUT_LINE = 8;
const LEAST_LAST_LINE = 4;
/** Room for encryption headers, a path before each line, or a host's note that it cut some lines. */
const MOST_GAP = 240;
/** Ten times the text of the largest RSA key in use. */
const MOST_KEY = 128 * 1024;

interface Run extends Span {
  readonly text: string;
}

/**
 * Masks the base64 lines after an opening line or before a closing one, each on its own, so that line numbers and
 * quotes stay. Either line is enough, since output is often cut. Code that only names the armour has no such lines.
 */
export const findPrivateKeys: Finder = (text, spans) => {
  if (!text.includes('PRIVATE KEY') && !text.includes('Private-Lines')) return;
  const armour = [...text.matchAll(ARMOUR)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    opens: match[1] === 'BEGIN' || match[2] === 'Lines',
  }));
  for (let at = 0; at <= armour.length; at++) {
    const [previous, next] = [armour[at - 1], armour[at]];
    const [start, end] = [previous?.end ?? 0, next?.start ?? text.length];
    if (end - start < LEAST_FIRST_LINE) continue;
    const lines = [
      ...(previous?.opens ? linesAfterOpening({ text, start, end: Math.min(end, start + MOST_KEY) }) : []),
      ...(next?.opens === false ? linesBeforeClosing({ text, start: Math.max(start, end - MOST_KEY), end }) : []),
    ];
    // In a diff, the sign of an added line is not base64, though it could be.
    const added = /(?:^|\n)\+-+ ?$/.test(text.slice(Math.max(0, end - 8), end));
    for (const line of lines)
      spans.push(added && line.text.startsWith('+') ? { ...line, start: line.start + 1 } : line);
  }
};

/** The text between two lines of armour, or between one and an end of the text. */
interface Stretch {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

function runsIn({ text, start, end }: Stretch): Run[] {
  const part = text.slice(start, end);
  const runs: Run[] = [];
  for (let match = matchAt(RUN, part, 0); match; match = RUN.exec(part)) {
    const [, run] = match;
    if (!run || run.length < LEAST_LAST_LINE || /^\d+$/.test(run)) continue;
    runs.push({ start: start + match.index, end: start + RUN.lastIndex, kind: 'private-key', text: run });
  }
  return runs;
}

const isFull = ({ text }: Run) => text.length >= LEAST_FULL_LINE && !isPlaceholder(text);
/** Real keys have lines of little but zeros, and no name in code is as long as one of their lines. */
const isSurelyKey = (run: Run) => isFull(run) && (run.text.length >= USUAL_LINE || looksRandom(run.text));
const endsLine = (run: Run, text: string) => matchAt(LINE_END, text, run.end) !== null;

function linesAfterOpening(stretch: Stretch): Run[] {
  const { text, start } = stretch;
  const lines: Run[] = [];
  let end = start;
  for (const run of runsIn(stretch)) {
    if (run.start - end > MOST_GAP) break;
    const bare = () => BARE_GAP.test(text.slice(end, run.start)) && endsLine(run, text) && !isPlaceholder(run.text);
    const belongs =
      lines.length > 0
        ? isFull(run) || (run.text.length >= LEAST_CUT_LINE && bare())
        : isSurelyKey(run) || (run.text.length >= LEAST_FIRST_LINE && bare());
    if (!belongs) continue;
    lines.push(run);
    end = run.end;
  }
  return lines;
}

function linesBeforeClosing(stretch: Stretch): Run[] {
  const { text, end } = stretch;
  const runs = runsIn(stretch);
  const full: Run[] = [];
  let start = end;
  for (const run of runs.toReversed()) {
    if (start - run.end > MOST_GAP) break;
    if (!isFull(run)) continue;
    full.push(run);
    start = run.start;
  }
  const [last] = full;
  if (!last || !full.some(isSurelyKey)) return [];
  return [...full, ...runs.filter((run) => run.start > last.start && endsLine(run, text))];
}
