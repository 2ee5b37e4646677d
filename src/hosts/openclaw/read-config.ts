import { dirname, resolve } from 'node:path';
import JSON5 from 'json5';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { isObject, type Json, type JsonObject } from '../../engine/json.ts';
import { readTextIfPresent } from '../settings-file.ts';

/** OpenClaw's own limit, which also ends a circle. */
const DEEPEST_INCLUDE = 10;

const unreadable = (message: string, file: string) => new Refusal(error('settings_unreadable', message, { file }));

/** As OpenClaw merges its includes: objects key by key, lists end to end, and otherwise the later value. */
export function merged(base: Json | undefined, over: Json): Json {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over;
  const pairs = Object.entries(over).map(([key, value]) => [key, merged(base[key], value ?? null)]);
  return { ...base, ...Object.fromEntries(pairs) };
}

function parse(text: string, file: string): Json {
  try {
    return JSON5.parse(text);
  } catch (failure) {
    const { lineNumber, columnNumber } = failure as { lineNumber: number; columnNumber: number };
    throw unreadable(`This file is not JSON5: see line ${lineNumber}, column ${columnNumber}.`, file);
  }
}

function expand(value: Json, file: string, depth: number): Json {
  if (Array.isArray(value)) return value.map((item) => expand(item, file, depth));
  if (!isObject(value)) return value;
  const { $include, ...rest } = value;
  const own = Object.entries(rest).map(([key, item]) => [key, expand(item ?? null, file, depth)]);
  if ($include === undefined) return Object.fromEntries(own);
  if (depth >= DEEPEST_INCLUDE) throw unreadable(`$include goes round, or more than ${DEEPEST_INCLUDE} deep.`, file);
  const included = [$include].flat().map((name) => {
    const path = resolve(dirname(file), String(name));
    const text = readTextIfPresent(path);
    if (text === undefined) throw unreadable('A file that $include names does not exist.', file);
    return expand(parse(text, path), path, depth + 1);
  });
  return [...included, ...(own.length > 0 ? [Object.fromEntries(own)] : [])].reduce(merged, {});
}

/** The config that `file` holds, with its includes in place. Throws a Refusal if it cannot be read. */
export function parseConfig(text: string, file: string): JsonObject {
  const config = expand(parse(text, file), file, 0);
  if (isObject(config)) return config;
  throw unreadable('These settings are not an object.', file);
}
