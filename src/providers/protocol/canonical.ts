import { ProviderFailure } from '../../engine/provider.ts';
import { fitsInteger, MOST_DEPTH, MOST_MESSAGE_BYTES } from './messages.ts';

/**
 * JSON as serde_json writes it, which is what `input_digest` is taken over: no spaces, and keys in the order of
 * their UTF-8 bytes. Fails on what the protocol cannot carry.
 */
export function canonicalJson(root: object): string {
  const parts: string[] = [];
  let length = 0;

  function emit(part: string): void {
    length += part.length;
    if (length > MOST_MESSAGE_BYTES) throw requestTooLarge();
    parts.push(part);
  }

  function write(value: unknown, depth: number): void {
    if (depth > MOST_DEPTH) {
      throw new ProviderFailure('request_too_deep', `cannot be sent a request nested over ${MOST_DEPTH} levels deep`);
    }
    if (Array.isArray(value)) {
      emit('[');
      value.forEach((item, at) => {
        if (at > 0) emit(',');
        write(item, depth + 1);
      });
      emit(']');
    } else if (typeof value === 'object' && value !== null) {
      emit('{');
      sortedFields(value).forEach(([key, field], at) => {
        emit(`${at > 0 ? ',' : ''}${JSON.stringify(key)}:`);
        write(field, depth + 1);
      });
      emit('}');
    } else {
      emit(spell(value));
    }
  }

  write(root, 0);
  return parts.join('');
}

export function requestTooLarge(): ProviderFailure {
  return new ProviderFailure('request_too_large', "cannot be sent this request: it is over the protocol's 1 MiB");
}

/** UTF-16 order differs from UTF-8 order only in where surrogates sort. */
const SURROGATE = /[\ud800-\udfff]/;

function sortedFields(object: object): [string, unknown][] {
  const fields = Object.entries(object).filter(([, value]) => value !== undefined);
  if (!fields.some(([key]) => SURROGATE.test(key))) return fields.sort(([a], [b]) => (a < b ? -1 : 1));
  const mended = new Map(fields.map(([key, value]) => [key.toWellFormed(), value]));
  return [...mended].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

function spell(scalar: unknown): string {
  switch (typeof scalar) {
    case 'string':
      if (scalar.length > MOST_MESSAGE_BYTES) throw requestTooLarge();
      // A lone surrogate is not UTF-8, and a strict parser refuses its escape.
      return JSON.stringify(scalar.toWellFormed());
    case 'number':
      return spellNumber(scalar);
    case 'bigint':
      if (fitsInteger(scalar)) return String(scalar);
      throw new ProviderFailure('request_integer', 'cannot be sent an integer beyond 64 bits; put it in quotes');
    default:
      return JSON.stringify(scalar ?? null);
  }
}

function spellNumber(value: number): string {
  const plain = JSON.stringify(value);
  if (Number.isSafeInteger(value) || !Number.isFinite(value)) return plain;
  const staysPlain = /^-?\d+$/.test(plain) ? fitsInteger(BigInt(plain)) : Math.abs(value) >= 1e-5;
  return staysPlain ? plain : value.toExponential();
}
