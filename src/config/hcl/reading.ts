import { type Diagnostic, type Path, type Range, warning } from '../../diagnostics/diagnostic.ts';
import { positionsIn } from '../../diagnostics/position.ts';
import { MOST_FAULTS, tooManyFaults } from '../../diagnostics/schema.ts';
import type { Variables } from '../places.ts';
import { decodeSource } from '../source.ts';
import { Evaluator } from './evaluate.ts';
import { HclFault } from './fault.ts';
import { parseHcl } from './parse.ts';
import type { Body, Expression, Span } from './syntax.ts';
import type { Value } from './values.ts';

/** One pass over a file's text: where things are, what they evaluate to, and the faults found so far. */
export class Reading {
  readonly text: string;
  readonly file: string | undefined;
  readonly #position: ReturnType<typeof positionsIn>;
  readonly #evaluator = new Evaluator();
  readonly #found = { error: [] as Diagnostic[], warning: [] as Diagnostic[] };
  #isSpent = false;

  constructor(text: string, file: string | undefined) {
    this.text = text;
    this.file = file;
    this.#position = positionsIn(text);
  }

  /** Whether further faults would go unlisted, so that the search for them can stop. */
  get isFull(): boolean {
    return this.#isSpent || this.#found.error.length > MOST_FAULTS;
  }

  rangeOf({ from, to }: Span): Range {
    return { start: this.#position(from), end: this.#position(to) };
  }

  add(diagnostic: Diagnostic): void {
    const list = this.#found[diagnostic.severity];
    if (!this.isFull && list.length <= MOST_FAULTS) list.push({ ...diagnostic, file: this.file });
  }

  /** In the order of the text. */
  diagnostics(): Diagnostic[] {
    const { error: errors, warning: warnings } = this.#found;
    const start = ({ range }: Diagnostic) => range?.start ?? { line: 0, column: 0 };
    const listed = [...errors.slice(0, MOST_FAULTS), ...warnings].sort(
      (one, other) => start(one).line - start(other).line || start(one).column - start(other).column,
    );
    return errors.length > MOST_FAULTS ? [...listed, { ...tooManyFaults(), file: this.file }] : listed;
  }

  /** Undefined if it has a fault, which is then recorded. Without `lookUp` there is no `env()`. */
  evaluate(expression: Expression, path: Path, lookUp?: EnvLookUp): Value | undefined {
    if (this.isFull) return undefined;
    try {
      return this.#evaluator.evaluate(expression, lookUp?.env);
    } catch (failure) {
      if (!(failure instanceof HclFault)) throw failure;
      const { code, message, span } = failure;
      const remark = warning(code, message, { path, range: this.rangeOf(span) });
      this.add(code === 'unset_variable' && lookUp?.unset === 'warning' ? remark : { ...remark, severity: 'error' });
      this.#isSpent ||= code === 'too_costly';
      return undefined;
    }
  }
}

export interface EnvLookUp {
  readonly env: Variables;
  /** What `env()` of an unset variable is. */
  readonly unset: Diagnostic['severity'];
}

/** Bytes to a syntax tree. `body` is absent if they are not HCL, and then `reading` holds the reason. */
export function readHcl(bytes: Uint8Array, file: string | undefined): { reading: Reading; body?: Body } {
  const text = decodeSource(bytes);
  const reading = new Reading(typeof text === 'string' ? text : '', file);
  if (typeof text !== 'string') {
    reading.add(text);
    return { reading };
  }
  try {
    return { reading, body: parseHcl(text) };
  } catch (failure) {
    if (!(failure instanceof HclFault)) throw failure;
    reading.add({
      severity: 'error',
      code: failure.code,
      message: failure.message,
      range: reading.rangeOf(failure.span),
    });
    return { reading };
  }
}
