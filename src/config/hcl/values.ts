export type Value = string | number | boolean | null | readonly Value[] | ReadonlyMap<string, Value>;

export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);
export const isObject = (value: Value): value is ReadonlyMap<string, Value> => value instanceof Map;

/** For a message, as in "It must be a string, not a list." */
export function typeOf(value: Value): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return isList(value) ? 'a list' : 'an object';
  return typeof value === 'boolean' ? 'a bool' : `a ${typeof value}`;
}

// HCL's conversions between simple types. Each gives undefined where there is none.

/** A number too large to have kept all its digits has no text. */
export function asString(value: Value): string | undefined {
  if (typeof value === 'object') return undefined;
  if (typeof value !== 'number') return String(value);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return undefined;
  const [digits = '', exponent] = String(Math.abs(value)).split('e-');
  const plain = exponent ? `0.${'0'.repeat(Number(exponent) - 1)}${digits.replace('.', '')}` : digits;
  return value < 0 ? `-${plain}` : plain;
}

export function asNumber(value: Value): number | undefined {
  const isNumeral = typeof value === 'string' && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value);
  const number = isNumeral ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

export function asBool(value: Value): boolean | undefined {
  if (value === true || value === 'true' || value === '1') return true;
  return value === false || value === 'false' || value === '0' ? false : undefined;
}
