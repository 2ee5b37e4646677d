/** Where a secret stands in a text. `end` is just past it. */
export interface Span {
  readonly start: number;
  readonly end: number;
  /** A format's or a variable's name, which the mask shows. */
  readonly kind: string;
}

/** Adds the secrets of one sort to `spans`, in time proportional to the text. */
export type Finder = (text: string, spans: Span[]) => void;

/** The match of a sticky pattern at `index`, or the first match of a global one from there. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
