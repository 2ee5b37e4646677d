import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { positionsIn } from '../diagnostics/position.ts';
import { isObject, type JsonObject } from '../engine/json.ts';
import { limitPassed } from '../engine/json-limits.ts';

/** A host's JSON settings, where comments and trailing commas are allowed. Throws a Refusal if they do not parse. */
export function parseSettings(text: string, file?: string): JsonObject {
  refuseIfOverLimit(text, file);
  const faults: ParseError[] = [];
  const settings = parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (faults.length === 0 && isObject(settings)) return settings;
  const start = positionsIn(text)(faults[0]?.offset ?? 0);
  throw new Refusal(
    error('settings_unreadable', 'These settings are not a JSON object.', { file, range: { start, end: start } }),
  );
}

/** The parser recurses, and has no limit of its own. */
function refuseIfOverLimit(text: string, file: string | undefined): void {
  const limit = limitPassed(text);
  if (limit)
    throw new Refusal(error('settings_unreadable', `These settings are over the limit of ${limit}.`, { file }));
}

/** A file's text without its BOM, or undefined if there is no such file. */
export function readTextIfPresent(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (failure) {
    if (['ENOENT', 'ENOTDIR'].includes((failure as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw failure;
  }
}

/** As much of a settings file as can be read, for looking up a switch. The host deals with a broken one itself. */
export function peekAtSettings(file: string): JsonObject {
  const text = readTextIfPresent(file) ?? '';
  refuseIfOverLimit(text, file);
  const settings = parse(text, [], { allowTrailingComma: true });
  return isObject(settings) ? settings : {};
}

/** What a `--settings` option holds: JSON, or the path of a file. */
export function givenSettings(value: string | undefined, directory: string): JsonObject {
  if (value === undefined) return {};
  if (value.trimStart().startsWith('{')) return parseSettings(value);
  const file = resolve(directory, value);
  const text = readTextIfPresent(file);
  if (text === undefined)
    throw new Refusal(error('settings_unreadable', 'The file given as --settings does not exist.', { file }));
  return parseSettings(text, file);
}
