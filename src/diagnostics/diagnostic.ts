/** Where a value stands in a document: field names and list positions, from the root. */
export type Path = readonly (string | number)[];

/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** `end` is just past the last character. */
export interface Range {
  readonly start: Position;
  readonly end: Position;
}

/**
 * One fault or remark. It has no field for the submitted value, and `message` and `remedy` never quote one:
 * any value may be a secret.
 */
export interface Diagnostic {
  /** Only an `error` refuses. */
  readonly severity: 'error' | 'warning';
  /** Stable, in snake_case. Programs and tests match on this, never on the wording. */
  readonly code: string;
  /** What is wrong and what would be accepted, in whole sentences. */
  readonly message: string;
  /** What to do next, where the message does not make that plain. */
  readonly remedy?: string;
  readonly file?: string;
  readonly path?: Path;
  readonly range?: Range;
}

type Details = Pick<Diagnostic, 'remedy' | 'file' | 'path' | 'range'>;

export function error(code: string, message: string, details?: Details): Diagnostic {
  return { severity: 'error', code, message, ...details };
}

export function warning(code: string, message: string, details?: Details): Diagnostic {
  return { severity: 'warning', code, message, ...details };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === 'error');
}

/** Ends an operation that cannot go on. Checks that can find several faults return them instead. */
export class Refusal extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(...diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ message, remedy }) => (remedy ? `${message} ${remedy}` : message)).join('\n'));
    this.name = 'Refusal';
    this.diagnostics = diagnostics;
  }
}

/** What a Refusal holds. Any other failure is thrown again. */
export function faultsOf(failure: unknown): readonly Diagnostic[] {
  if (failure instanceof Refusal) return failure.diagnostics;
  throw failure;
}
