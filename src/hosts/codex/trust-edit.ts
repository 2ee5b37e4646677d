// Reins's records of trust in the user's config.toml. Each is a table of its own, marked by a comment.
import { parse, TomlError } from 'smol-toml';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { asObject } from '../../engine/json.ts';
import type { FileEdit } from '../install/installer.ts';

const MARK = '# Added by `reins install codex`.';

/** A table under `hooks.state`, with the blank line before it and the two keys that it can hold. */
const RECORD =
  /(?:^\r?\n)?^[ \t]*\[hooks\.state\.("(?:[^"\\\n]|\\.)*")\](.*)\r?\n(?:\s*(?:trusted_hash|enabled)[ \t]*=.*(?:\r?\n|$))*/gm;

/** `hashes` are by key. A record that another hook left under one of these keys gives way. */
export function trustEdit(file: string, hashes: ReadonlyMap<string, string>): FileEdit {
  const quotedKeys = [...hashes.keys()].map((key) => JSON.stringify(key));
  const stateIn = (text: string, fault: string) => asObject(asObject(parseToml(text, file, fault).hooks).state);
  const without = (text: string, keys: readonly string[]) =>
    text.replace(RECORD, (record, key, comment) => (comment.includes(MARK) || keys.includes(key) ? '' : record));
  return {
    file,
    add(text = '') {
      const state = stateIn(text, NOT_TOML);
      const holds = ([key, hash]: [string, string]) =>
        asObject(state[key]).trusted_hash === hash && asObject(state[key]).enabled !== false;
      if ([...hashes].every(holds)) return text;
      const records = [...hashes].map(
        ([key, hash]) => `\n[hooks.state.${JSON.stringify(key)}] ${MARK}\ntrusted_hash = "${hash}"\n`,
      );
      const kept = without(text, quotedKeys);
      const added = (/[^\n]$/.test(kept) ? '\n' : '') + records.join('');
      const edited = kept + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added);
      stateIn(
        edited,
        'Reins cannot add to hooks.state while that, or hooks, is an inline table. Write it as [hooks.state] tables.',
      );
      return edited;
    },
    remove(text) {
      stateIn(text, NOT_TOML);
      return without(text, []);
    },
  };
}

const NOT_TOML = 'These settings are not valid TOML.';

function parseToml(text: string, file: string, fault: string) {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (failure) {
    if (!(failure instanceof TomlError)) throw failure;
    const where = fault === NOT_TOML ? ` See line ${failure.line}.` : '';
    throw new Refusal(error('settings_unreadable', fault + where, { file }));
  }
}
