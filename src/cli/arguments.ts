// Parsers for option values. They run before any verb's code is loaded, and a fault is wrong usage.
import { InvalidArgumentError } from 'commander';
import ms, { type StringValue } from 'ms';
import { DAY_MS } from '../engine/time.ts';
import { EVENT_NAMES } from '../engine/vocabulary.ts';

/** In milliseconds. A bare number is refused, but for 0: its unit would be a guess. */
export function duration(text: string): number {
  const value = text === '0' ? 0 : /^\d.*[a-z]$/i.test(text) ? ms(text as StringValue) : undefined;
  if (value === undefined)
    throw new InvalidArgumentError('It must be a length of time with a unit, such as 30s, 15m or 2h.');
  return value;
}

export function pauseDuration(text: string): number {
  const value = duration(text);
  if (value > DAY_MS) throw new InvalidArgumentError('A pause can last at most 24h.');
  return value;
}

/** In whole days, so that `6m` is not taken for months. `forever` is infinity. */
export function retention(text: string): number {
  if (text === 'forever') return Number.POSITIVE_INFINITY;
  if (!/^[1-9]\d{0,4}d$/.test(text))
    throw new InvalidArgumentError('It must be a number of days, such as 90d, or forever.');
  return Number.parseInt(text, 10);
}

/** A date, or a duration back from now, in milliseconds since 1970. */
export function moment(text: string): number {
  const date = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  return Number.isNaN(date) ? Date.now() - duration(text) : date;
}

export function count(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function port(text: string): number {
  if (count(text) > 65_535) throw new InvalidArgumentError('It must be at most 65535.');
  return Number(text);
}

export function webAddress(text: string): URL {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError('It must be an http or https URL.');
  return new URL(text);
}

/** A mistyped name would look like an empty record. */
export function auditedEvent(text: string): string {
  if (text.startsWith('reins.') || EVENT_NAMES.some((name) => name === text)) return text;
  throw new InvalidArgumentError(`It must be one of ${EVENT_NAMES.join(', ')}, or an act such as reins.pause.`);
}

/** Commander's complaint, less the value that it quotes, which may be a secret. */
export function withoutValues(complaint: string): string {
  return complaint
    .replace(/^(error: unknown option '(?:--[^=]*(?==)|-[^-])).*'/s, "$1'")
    .replace(/(argument|value) '.*' is invalid/s, '$1 is invalid');
}
