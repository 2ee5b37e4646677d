import JSON5 from 'json5';
import { type JsonChange, jsonEdit } from '../install/json-edit.ts';

/** A comment, a string in either quotes, or a bare key; and then the colon that makes it a key. */
const TOKEN =
  /\/\/[^\n]*|\/\*.*?\*\/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\p{ID_Continue}$])[\p{ID_Continue}$]+(?=\s*:))(?=(\s*:)?)/gsu;

/** The same text as a JSON string, in a spelling that no edit will produce by itself. */
const escaped = (text: string) =>
  `"${text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;

/**
 * Changes valid JSON5 in place. The editor knows only JSON with comments, so bare keys and single quotes are
 * spelled as JSON for it, and given their own spelling back afterwards.
 */
export function editJson5(
  text: string,
  file: string,
  changes: readonly JsonChange[],
  direction: 'add' | 'remove',
): string {
  const spellings = new Map<string, string>();
  const keyOf = (token: string, colon?: string) => (colon ? `${token}:` : token);
  const asJson = text.replace(TOKEN, (token, name?: string, colon?: string) => {
    if (!name || name.startsWith('"')) return token;
    const json = escaped(name.startsWith("'") ? JSON5.parse(name) : name);
    spellings.set(keyOf(json, colon), name);
    return json;
  });
  const edited = jsonEdit(file, changes)[direction](asJson) ?? '';
  return edited.replace(TOKEN, (token, _, colon?: string) => spellings.get(keyOf(token, colon)) ?? token);
}
