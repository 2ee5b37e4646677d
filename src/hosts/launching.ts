// What the hosts' launches have in common.
import { readFileSync } from 'node:fs';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import { packageFile } from '../process/installation.ts';

/** A built file of this package that a host loads, by its path under src/hosts. */
export function hostAsset(path: string): string {
  return readFileSync(packageFile(`dist/assets/hosts/${path}`), 'utf8');
}

/** `what` names an argument, a variable or a setting of the host's, never a value. */
export function wouldEscape(what: string, consequence: string, details?: { file?: string; remedy?: string }): Refusal {
  return new Refusal(
    error('hooks_would_be_off', `${what} ${consequence}, so the policy could not be enforced.`, {
      remedy: 'Remove it and try again.',
      ...details,
    }),
  );
}

export const HOOKS_OFF = 'switches hooks off';
export const RUNS_ELSEWHERE = 'runs the session outside this launch';

/** The words before `--`, among which options stand. */
export function optionWords(words: readonly string[]): readonly string[] {
  return words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
}

/** Throws for the first of these options that is given, as `--name` or `--name=value`. */
export function refuseOptions(words: readonly string[], consequences: Readonly<Record<string, string>>): void {
  const given = new Set(optionWords(words).map((word) => word.split('=')[0]));
  for (const [option, consequence] of Object.entries(consequences)) {
    if (given.has(option)) throw wouldEscape(option, consequence);
  }
}

/** Throws for the first of these variables that is set to anything but a plain no. */
export function refuseVariables(env: Environment, names: readonly string[], file?: string): void {
  const set = names.find((name) => !/^(|0|false|no|off)$/i.test(String(env[name] ?? '').trim()));
  if (set) throw wouldEscape(set, HOOKS_OFF, { file });
}

/** Takes an option with a value out of the words. The values come in the order given. */
export function takeOption(words: readonly string[], name: string): { values: string[]; rest: string[] } {
  const end = optionWords(words).length;
  const values: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (at + 1 < end && word === name) values.push(words[++at] ?? '');
    else if (at < end && word.startsWith(`${name}=`)) values.push(word.slice(name.length + 1));
    else rest.push(word);
  }
  return { values, rest };
}
