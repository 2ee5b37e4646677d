// Readers of values in a closed schema. None converts between types.
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Site } from './site.ts';
import { isList, isObject, typeOf, type Value } from './values.ts';

/** Gives undefined only after it has recorded a fault at `site`. */
export type Reader<Result> = (value: Value, site: Site) => Result | undefined;
export type Fields = Readonly<Record<string, Reader<unknown>>>;
/** A field is absent if it was left out or has a fault. */
export type FieldValues<Of extends Fields> = { [Name in keyof Of]?: NonNullable<ReturnType<Of[Name]>> };

export function wrongType(wanted: string, value: Value, site: Site): undefined {
  const needsQuotes = wanted === 'a string' && typeof value !== 'object';
  return site.refuse(
    'wrong_type',
    `It must be ${wanted}, not ${typeOf(value)}.${needsQuotes ? ' Put it in quotes.' : ''}`,
  );
}

export function unknownField(name: string, accepted: readonly string[], site: Site, what = 'field'): void {
  if (site.reading.isFull) return;
  const list = accepted.length ? ` Accepted here: ${accepted.join(', ')}.` : '';
  site.refuse(`unknown_${what}`, `This ${what} is not known.${didYouMean(name, accepted)}${list}`);
}

export function missingField(name: string, site: Site): undefined {
  return site.child(name).refuse('missing_field', 'This field is required.');
}

export const string: Reader<string> = (value, site) =>
  typeof value === 'string' ? value : wrongType('a string', value, site);

export const bool: Reader<boolean> = (value, site) =>
  typeof value === 'boolean' ? value : wrongType('true or false', value, site);

/** A string for which `holds` is true. */
export function stringThat(holds: (text: string) => boolean, message: string): Reader<string> {
  return (value, site) => {
    const text = string(value, site);
    return text === undefined || holds(text) ? text : site.refuse('invalid_format', message);
  };
}

export const filled = stringThat((text) => text !== '', 'It must not be empty.');

export function number(least: number, most = Number.MAX_SAFE_INTEGER): Reader<number> {
  return (value, site) => {
    if (typeof value !== 'number') return wrongType('a number', value, site);
    if (value < least) return site.refuse('too_small', `It must be at least ${least}.`);
    return value > most ? site.refuse('too_large', `It must be at most ${most}.`) : value;
  };
}

export function integer(least: number, most?: number): Reader<number> {
  return (value, site) =>
    typeof value === 'number' && !Number.isInteger(value)
      ? site.refuse('wrong_type', 'It must be a whole number.')
      : number(least, most)(value, site);
}

export function oneOf<Word extends string>(words: readonly Word[]): Reader<Word> {
  return (value, site) =>
    words.find((word) => word === value) ??
    site.refuse('invalid_value', `It must be one of: ${words.join(', ')}.${didYouMean(value, words)}`);
}

export function listOf<Item>(read: Reader<Item>): Reader<Item[]> {
  return (value, site) => {
    if (!isList(value)) return wrongType('a list', value, site);
    const items = value.map((item, index) => (site.reading.isFull ? undefined : read(item, site.item(index))));
    return items.every((item) => item !== undefined) ? items : undefined;
  };
}

export function mapOf<Item>(read: Reader<Item>): Reader<Record<string, Item>> {
  return (value, site) => {
    if (!isObject(value)) return wrongType('an object', value, site);
    const entries = [...value].flatMap(([key, item], index) => {
      const result = site.reading.isFull ? undefined : read(item, site.entry(index, key));
      return result === undefined ? [] : [[key, result] as const];
    });
    return entries.length === value.size ? Object.fromEntries(entries) : undefined;
  };
}

/** An object with no keys but these. It gives a result only if every key is sound. */
export function objectOf<Of extends Fields>(fields: Of, required: readonly (keyof Of & string)[] = []) {
  return (value: Value, site: Site): FieldValues<Of> | undefined => {
    if (!isObject(value)) return wrongType('an object', value, site);
    const entries = [...value].map(([key, item], index) => {
      const read = Object.hasOwn(fields, key) ? fields[key] : undefined;
      if (!read) unknownField(key, Object.keys(fields), site.entry(index, key, 'key'));
      return [key, read?.(item, site.field(index, key))] as const;
    });
    const missing = required.filter((name) => !value.has(name));
    for (const name of missing) missingField(name, site);
    const isSound = missing.length === 0 && entries.every(([, result]) => result !== undefined);
    return isSound ? (Object.fromEntries(entries) as FieldValues<Of>) : undefined;
  };
}
