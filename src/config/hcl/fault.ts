import type { Span } from './syntax.ts';

/** Ends a parse or the evaluation of one expression. Its message quotes no value. */
export class HclFault extends Error {
  readonly code: string;
  readonly span: Span;

  constructor(code: string, message: string, { from, to }: Span) {
    super(message);
    this.code = code;
    this.span = { from, to };
  }
}
