import { base64Forms, escapedForms } from './encodings.ts';
import { looksRandom } from './looks.ts';
import { anyOf, matchAt, type Span } from './span.ts';
import type { Secret } from './variables.ts';

interface Needle {
  readonly kind: string;
  /** How much of its start is the variable's name, which stays. */
  readonly label: number;
}

/** One search finds the first few characters of every needle. */
const HEAD_LENGTH = 6;
const LEAST_ENCODED_LENGTH = 12;
const LEAST_LINE_LENGTH = 16;
const SIGNS = ['=', '="', "='", ' = ', ': ', ': "', ": '", '":"', '": "'];

/** The secret values seen so far in a launch. One that leaves its file is still a secret, so none is forgotten. */
export class KnownValues {
  readonly #needlesByHead = new Map<string, Map<string, Needle>>();
  #heads: RegExp | undefined;

  add({ name, value, common }: Secret): void {
    if (common) {
      for (const sign of SIGNS) this.#addNeedle(name + sign + value, { kind: name, label: name.length + sign.length });
      return;
    }
    const lines = value.split(/\r?\n/).filter((line) => line.length >= LEAST_LINE_LENGTH && looksRandom(line));
    const encoded =
      value.length >= LEAST_ENCODED_LENGTH ? [Buffer.from(value).toString('base64'), ...base64Forms(value)] : [];
    for (const text of [...escapedForms(value), ...lines, ...encoded]) this.#addNeedle(text, { kind: name, label: 0 });
  }

  find(text: string, spans: Span[]): void {
    this.#heads ??= anyOf(this.#needlesByHead.keys());
    const heads = this.#heads;
    for (let head = matchAt(heads, text, 0); head; head = matchAt(heads, text, head.index + 1)) {
      for (const [needle, { kind, label }] of this.#needlesByHead.get(head[0]) ?? []) {
        const end = head.index + needle.length;
        if (!text.startsWith(needle, head.index) || (label > 0 && /\w/.test(text.charAt(end)))) continue;
        spans.push({ start: head.index + label, end, kind });
      }
    }
  }

  #addNeedle(text: string, needle: Needle): void {
    const head = text.slice(0, HEAD_LENGTH);
    const needles = this.#needlesByHead.get(head) ?? new Map<string, Needle>();
    if (needles.size === 0) this.#heads = undefined;
    if (!needles.has(text)) this.#needlesByHead.set(head, needles.set(text, needle));
  }
}
