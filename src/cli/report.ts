import { styleText } from 'node:util';
import { type Diagnostic, hasErrors } from '../diagnostics/diagnostic.ts';
import { maskedExcerpt } from '../diagnostics/excerpt.ts';
import { LINE_BREAK } from '../diagnostics/position.ts';
import { toJson, toText, visible } from '../diagnostics/render.ts';

export interface ReportOptions {
  readonly json?: boolean;
  /** By file. A diagnostic in one of these is shown with the masked outline of its line. */
  readonly sources?: ReadonlyMap<string, Uint8Array>;
}

/** Prints diagnostics, as the JSON report on stdout or as text on stderr, and gives the exit status. */
export function report(diagnostics: readonly Diagnostic[], { json, sources }: ReportOptions): number {
  const ok = !hasErrors(diagnostics);
  if (json) {
    console.log(JSON.stringify({ ok, diagnostics: diagnostics.map(toJson) }));
  } else {
    const lines = new Map<string | undefined, string[]>();
    for (const diagnostic of diagnostics) {
      const { file = '', range } = diagnostic;
      const source = sources?.get(file);
      if (source && !lines.has(file)) lines.set(file, new TextDecoder().decode(source).split(LINE_BREAK));
      console.error(render(diagnostic, range && lines.get(file)?.[range.start.line - 1]));
    }
  }
  return ok ? 0 : 1;
}

/** Agents under one policy meet the same faults in it. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((each) => [JSON.stringify(each), each])).values()];
}

/** Styles text for stderr, if that is a terminal and NO_COLOR and TERM allow. */
export function paint(style: 'red' | 'green' | 'yellow' | 'bold' | 'dim', text: string): string {
  return process.stderr.isTTY && process.stderr.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

function render(diagnostic: Diagnostic, sourceLine: string | undefined): string {
  const { severity, range, path = [] } = diagnostic;
  const colour = severity === 'error' ? 'red' : 'yellow';
  const heading = toText(diagnostic, (word) => paint(colour, word));
  if (!sourceLine?.trim() || !range) return heading;
  const { text, pointer } = maskedExcerpt(sourceLine, range, path);
  const gutter = (label: unknown) => paint('dim', `${String(label).padStart(7)} |`);
  return `${heading}\n${gutter(range.start.line)} ${visible(text)}\n${gutter('')} ${paint(colour, pointer)}`;
}
