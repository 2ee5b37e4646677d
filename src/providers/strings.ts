import { isObject, type Json, type JsonObject } from '../engine/json.ts';

/** Whether `test` holds for any string or key in `value`. Nesting of any depth is safe. */
export function someString(value: Json | undefined, test: (text: string) => boolean): boolean {
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next === 'string') {
      if (test(next)) return true;
    } else if (Array.isArray(next)) {
      for (const item of next) pending.push(item);
    } else if (isObject(next)) {
      for (const key of Object.keys(next)) pending.push(key, next[key]);
    }
  }
  return false;
}

/** Where a string stands, when it is a field's value. */
export interface Field {
  readonly key: string;
  readonly owner: JsonObject;
}

export interface Changes {
  text(text: string, field?: Field): string;
  key?(key: string): string;
  /** Sees a list as a whole, before its items are visited. It keeps the length. */
  list?(items: readonly Json[]): readonly Json[];
}

/** `value` with its strings changed. A part in which nothing changes is returned itself, not a copy. */
export function mapStrings(value: Json, changes: Changes, field?: Field): Json {
  if (typeof value === 'string') return changes.text(value, field);
  if (isObject(value)) return mapFields(value, changes);
  if (!Array.isArray(value)) return value;
  const items = (changes.list?.(value) ?? value).map((item) => mapStrings(item, changes));
  return items.some((item, at) => item !== value[at]) ? items : value;
}

function mapFields(owner: JsonObject, changes: Changes): JsonObject {
  const fields = Object.entries(owner);
  let changed = false;
  for (const field of fields) {
    const [key, value] = field;
    field[0] = changes.key?.(key) ?? key;
    field[1] = value === undefined ? value : mapStrings(value, changes, { key, owner });
    changed ||= field[0] !== key || field[1] !== value;
  }
  return changed ? Object.fromEntries(fields) : owner;
}
