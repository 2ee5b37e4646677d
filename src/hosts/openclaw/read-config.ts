import { readOpenClawConfig } from '../../config/openclaw/load.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { isObject, type Json, type JsonObject } from '../../engine/json.ts';

const MOST_DEPTH = 128;

/** Objects key by key, lists end to end, and otherwise the later value. */
export function merged(base: Json | undefined, over: Json): Json {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over;
  const pairs = Object.entries(over).map(([key, value]) => [key, merged(base[key], value ?? null)]);
  return { ...base, ...Object.fromEntries(pairs) };
}

/** The config that `file` holds, with its includes in place. Throws a Refusal if it cannot be read. */
export function parseConfig(text: string, file: string): JsonObject {
  const { values, diagnostics } = readOpenClawConfig(Buffer.from(text), file, MOST_DEPTH);
  if (!values) throw new Refusal(...diagnostics);
  return values;
}
