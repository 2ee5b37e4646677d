import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { isObject, type Json } from '../../engine/json.ts';
import type { HookTable } from '../command-hooks.ts';
import { parseSettings } from '../settings-file.ts';
import type { FileEdit } from './installer.ts';

/** Reins's part of the value at one path. Each function gives the new value, or undefined for none. */
export interface JsonChange {
  readonly path: readonly string[];
  add(value: Json | undefined): Json | undefined;
  remove(value: Json | undefined): Json | undefined;
}

/** Tells Reins's entries from the user's, whichever installation made them. */
const OWN_ENTRY = /reins\/doors\/[a-z]+-(installed|printed)\b/;

export const isOwnEntry = (value: Json): boolean => OWN_ENTRY.test(JSON.stringify(value));

/** One item in a list. It names a door's folder, as a relay command does, and is known by that. */
export function listItem(path: readonly string[], item: Json): JsonChange {
  const plain: Json = JSON.parse(JSON.stringify(item));
  const listOf = (value: Json | undefined): Json[] => {
    if (value === undefined || Array.isArray(value)) return value ?? [];
    throw new Refusal(error('settings_unreadable', 'This setting is not a list.', { path }));
  };
  const others = (value: Json | undefined) => listOf(value).filter((each) => !isOwnEntry(each));
  return {
    path,
    add: (value) =>
      listOf(value).some((each) => isDeepStrictEqual(each, plain)) ? listOf(value) : [...others(value), plain],
    remove: (value) =>
      listOf(value).some(isOwnEntry) && others(value).length === 0 ? undefined : value && others(value),
  };
}

/** A group in each of the lists under `hooks`. */
export function hookItems(table: HookTable): JsonChange[] {
  return Object.entries(table).map(([hook, group]) => listItem(['hooks', hook], group));
}

/** A key that is all Reins's own. */
export function ownKey(path: readonly string[], value: Json): JsonChange {
  return { path, add: () => value, remove: () => undefined };
}

/** Changes a JSON file, with or without comments, in place: only the values that differ are written. */
export function jsonEdit(file: string, changes: readonly JsonChange[]): FileEdit {
  const apply = (original: string, direction: 'add' | 'remove') => {
    try {
      return changes.reduce((text, change) => applyChange(text, change, direction), original);
    } catch (failure) {
      throw failure instanceof Refusal
        ? new Refusal(...failure.diagnostics.map((fault) => ({ ...fault, file })))
        : failure;
    }
  };
  return { file, add: (text) => apply(text?.trim() ? text : '{}\n', 'add'), remove: (text) => apply(text, 'remove') };
}

function valueAt(text: string, path: readonly string[]): Json | undefined {
  return path.reduce<Json | undefined>((parent, key, depth) => {
    if (parent === undefined || isObject(parent)) return parent?.[key];
    throw new Refusal(error('settings_unreadable', 'This setting is not an object.', { path: path.slice(0, depth) }));
  }, parseSettings(text));
}

function applyChange(text: string, change: JsonChange, direction: 'add' | 'remove'): string {
  const { path } = change;
  const before = valueAt(text, path);
  const after = change[direction](before);
  if (isDeepStrictEqual(before, after)) return text;
  if (Array.isArray(before) && Array.isArray(after)) return editList(text, path, before, after);
  const edited = write(text, [...path], after);
  const parent = path.slice(0, -1);
  const emptied = parent.length > 0 && isDeepStrictEqual({ ...(valueAt(edited, parent) as object) }, {});
  return emptied ? applyChange(edited, ownKey(parent, null), 'remove') : edited;
}

/** Item by item, so that the comments and layout of the user's own items stay. */
function editList(text: string, path: readonly string[], before: readonly Json[], after: readonly Json[]): string {
  const pruned = before.reduceRight<string>(
    (all, item, at) => (after.includes(item) ? all : write(all, [...path, at], undefined)),
    text,
  );
  return after
    .filter((item) => !before.includes(item))
    .reduce<string>((all, item) => write(all, [...path, -1], item), pruned);
}

function write(text: string, path: JSONPath, value: Json | undefined): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
