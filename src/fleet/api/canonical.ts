import { isObject } from '../../engine/json.ts';

/** Indented JSON that does not depend on the order of keys. */
export function canonical(value: unknown): string {
  const sorted = (_key: string, inner: unknown) =>
    isObject(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([one], [other]) => (one < other ? -1 : 1)))
      : inner;
  return `${JSON.stringify(value, sorted, 2)}\n`;
}
