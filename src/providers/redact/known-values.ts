import { base64Forms, escapedForms } from './encodings.ts';
import { Literals } from './literals.ts';
import { looksRandom } from './looks.ts';
import type { Span } from './span.ts';
import type { Secret } from './variables.ts';

interface Needle {
  readonly text: string;
  readonly kind: string;
  /** How much of its start is the variable's name, which stays. */
  readonly label: number;
}

const LEAST_ENCODED_LENGTH = 12;
const LEAST_LINE_LENGTH = 16;
const SIGNS = ['=', '="', "='", ' = ', ': ', ': "', ": '", '":"', '": "'];

/** The secret values seen so far in a launch. One that leaves its file is still a secret, so none is forgotten. */
export class KnownValues {
  readonly #texts = new Set<string>();
  readonly #needles = new Literals<Needle>();

  add({ name, value, common }: Secret): void {
    if (common) {
      for (const sign of SIGNS) this.#addNeedle(name + sign + value, name, name.length + sign.length);
      return;
    }
    const lines = value.split(/\r?\n/).filter((line) => line.length >= LEAST_LINE_LENGTH && looksRandom(line));
    const encoded =
      value.length >= LEAST_ENCODED_LENGTH ? [Buffer.from(value).toString('base64'), ...base64Forms(value)] : [];
    for (const text of [...escapedForms(value), ...lines, ...encoded]) this.#addNeedle(text, name, 0);
  }

  find(text: string, spans: Span[]): void {
    if (this.#texts.size === 0) return;
    this.#needles.scan(text, ({ text: needle, kind, label }, at) => {
      const end = at + needle.length;
      if (label === 0 || !/\w/.test(text.charAt(end))) spans.push({ start: at + label, end, kind });
    });
  }

  #addNeedle(text: string, kind: string, label: number): void {
    if (!this.#texts.has(text)) this.#needles.add({ text, kind, label });
    this.#texts.add(text);
  }
}
