import type { Json } from '../engine/json.ts';
import { base64Forms, escapedForms } from '../providers/redact/encodings.ts';
import { mapStrings, someString } from '../providers/strings.ts';

/** In two parts, so that an agent can still edit this file. */
const MASK = ['[REDACTED', 'provider-secret]'].join(':');

/** A stand-in key such as `ollama` or `none` is also a word, and masking it would garble files and code. */
const ORDINARY = /^(?:.{0,5}|[A-Za-z]{0,7})$/;
const LEAST_PART_LENGTH = 12;

/** The values of the sensitive attributes. Whatever comes from a provider or a person passes through here. */
export class Secrets {
  /** Longest first, so that a secret that holds another is masked whole. */
  #forms: string[] = [];
  #ordinary: string[] = [];

  add(values: readonly string[]): void {
    for (const value of values) {
      if (ORDINARY.test(value)) {
        this.#ordinary.push(value);
        continue;
      }
      // An API may echo the token of `Bearer TOKEN` alone, and a key of several lines may be logged a line at a time.
      const parts = [...value.split(/\s+/), ...base64Forms(value)].filter((part) => part.length >= LEAST_PART_LENGTH);
      this.#forms.push(value, ...escapedForms(value), ...parts);
    }
    this.#forms = [...new Set(this.#forms)].sort((one, other) => other.length - one.length);
  }

  readonly #mask = (text: string) => this.#forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);

  /** The same value, with a mask for each secret in any of its strings. */
  hide<Value>(value: Value): Value {
    if (this.#forms.length === 0) return value;
    return mapStrings(value as Json, { text: this.#mask, key: this.#mask }) as Value;
  }

  /** For a log line or an error, where a word may be masked at no cost. */
  hideAll(message: string): string {
    const words = this.#mask(message).split(/([\s"'`,;:=()]+|\.(?:\s|$))/);
    return words.map((word) => (this.#ordinary.includes(word) ? MASK : word)).join('');
  }

  /** Masks a text that comes in pieces, by holding back an end that could be the start of a secret. */
  stream(write: (text: string) => void): (piece: string) => void {
    let held = '';
    return (piece) => {
      const text = this.#mask(held + piece);
      let cut = Math.max(0, text.length - (this.#forms[0]?.length ?? 0));
      while (cut < text.length && !this.#forms.some((form) => form.startsWith(text.slice(cut)))) cut++;
      held = text.slice(cut);
      if (cut > 0) write(text.slice(0, cut));
    };
  }
}

/** A call with a mask in it would write the mask over the secret. */
export const carriesMask = (input: Json) => someString(input, (text) => text.includes(MASK));
