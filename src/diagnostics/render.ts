import type { Diagnostic, Path } from './diagnostic.ts';

/** A diagnostic as `--json` prints it. */
export interface DiagnosticJson {
  readonly severity: Diagnostic['severity'];
  readonly code: string;
  readonly file: string | null;
  readonly path: string;
  readonly line: number | null;
  readonly column: number | null;
  readonly message: string;
}

/** For example `spec.events.tool.before.steps[0].id`. */
export function formatPath(path: Path): string {
  return path.map((part, at) => (typeof part === 'number' ? `[${part}]` : at ? `.${part}` : part)).join('');
}

export function toJson({ severity, code, file, path, range, message, remedy }: Diagnostic): DiagnosticJson {
  return {
    severity,
    code,
    file: file ?? null,
    path: formatPath(path ?? []),
    line: range?.start.line ?? null,
    column: range?.start.column ?? null,
    message: remedy ? `${message} ${remedy}` : message,
  };
}

/** `showSeverity` may add colour. */
export function toText(diagnostic: Diagnostic, showSeverity = (severity: string) => severity): string {
  const { severity, file, path, line, column, message } = toJson(diagnostic);
  const place = [file, line, column].filter(Boolean).join(':');
  const wording = message.split('\n').map(visible).join('\n');
  return [visible(place), showSeverity(severity), visible(path), wording].filter(Boolean).join(': ');
}

/** Spells out each character that could move the cursor, reorder a line or hide text on a terminal. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (character) =>
    character === '\t' ? '\\t' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
