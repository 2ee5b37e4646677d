// As much of Codex's command line as a launch must understand.
import { basename } from 'node:path';
import type { Argv } from '../../engine/plan.ts';
import { optionWords } from '../launching.ts';

const SESSION_COMMANDS = ['exec', 'e', 'review', 'resume', 'fork'];

const OPTIONS_WITH_VALUE = new Set(
  `-c --config --enable --disable --remote --remote-auth-token-env --env -i --image -m --model --local-provider
  -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval`.split(/\s+/),
);

/** Parts the words that start Codex, which may be a wrapper's, from Codex's own. */
export function splitStart(argv: Argv): { start: Argv; words: string[] } {
  const named = argv.findIndex((word) => /^codex\b/.test(basename(word)));
  const command = argv.findIndex((word, at) => at > 0 && SESSION_COMMANDS.includes(word));
  const end = named >= 0 ? named + 1 : command >= 0 ? command : argv.length;
  return { start: [argv[0], ...argv.slice(1, end)], words: argv.slice(end) };
}

/** The first word that is neither an option nor its value: a subcommand, or a prompt. */
export function firstOperand(words: readonly string[]): string | undefined {
  return optionWords(words).find((word, at) => !word.startsWith('-') && !OPTIONS_WITH_VALUE.has(words[at - 1] ?? ''));
}

/** Each value of an option, in any of its spellings: `--name V`, `--name=V`, `-n V`, `-n=V` and `-nV`. */
export function valuesOf(words: readonly string[], long: string, short = long): string[] {
  return optionWords(words).flatMap((word, at) => {
    if (word === long || word === short) return words[at + 1] ?? [];
    if (word.startsWith(`${long}=`)) return word.slice(long.length + 1);
    return short !== long && word.startsWith(short) ? word.slice(short.length).replace(/^=/, '') : [];
  });
}

/** A `-c` option that sets a key to this value, as inline TOML. */
export function override(key: string, value: unknown): string[] {
  return ['-c', `${key}=${inlineToml(value)}`];
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  // TOML's strings are JSON's, but for the delete character.
  if (typeof value !== 'object' || value === null) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  return `{${Object.entries(value).map(([key, each]) => `${inlineToml(key)}=${inlineToml(each)}`)}}`;
}
