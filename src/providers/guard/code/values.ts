import { baseName, parentOf } from '../facts/paths.ts';
import { DOWNLOADED, SOME, STAR, UNKNOWN } from '../facts/text.ts';
import { variableValues } from '../shell/parameters.ts';
import { BEHAVIOURS, type Runner, type Value } from './calls.ts';
import { BUCKET } from './cloud-calls.ts';
import type { Functions } from './scope.ts';
import type { Language } from './tokens.ts';

export const NOTHING_KNOWN: Value = { text: UNKNOWN };

/** What all the parts of one pass over the code share. */
export interface Pass {
  readonly language: Language;
  readonly runner: Runner;
  /** A member, such as `self.folder`, is kept under its name with the dot. */
  readonly variables: Map<string, Value>;
  readonly functions: Functions;
  /** Code with a condition in it is taken to choose among the names that it lists in a folder. */
  readonly chooses: boolean;
  /** What a loop's variable holds in this pass. */
  element(list: Value): Value;
}

/** What stands between a pair of brackets. */
export interface Group {
  readonly args: Value[];
  readonly named: Map<string, Value>;
}

export function listOf(elements: readonly Value[]): Value {
  return { text: elements[0]?.text ?? SOME, items: elements.map(({ text }) => text) };
}

/** `a + b`, of two strings or two lists. */
export function sumOf(left: Value, right: Value): Value {
  if (!left.items) return { text: left.text + right.text };
  return { text: left.text, items: [...left.items, ...(right.items ?? [right.text])] };
}

/** The value of `owner.key` or `owner[key]`. */
export function memberOf(pass: Pass, owner: Value, key: string): Value {
  const { shell } = pass.runner;
  if (/^(?:environ|env|\$?ENV)$/.test(owner.name ?? '') && key !== 'get')
    return { text: variableValues(key, shell)[0] ?? UNKNOWN };
  const field = owner.fields?.get(key) ?? pass.variables.get(`.${key}`);
  if (field) return field;
  if (owner.text.startsWith(BUCKET) && /^(?:objects|object_versions)$/.test(key)) return owner;
  if ((key === 'name' || key === 'path') && owner.name === undefined) return { text: owner.text };
  if (key === 'parent') return { text: owner.text === UNKNOWN ? UNKNOWN : parentOf(shell.resolve(owner.text)) };
  if (key === 'home' && owner.name === 'Dir') return { text: shell.home };
  const item = /^\d+$/.test(key) ? owner.items?.[Number(key)] : undefined;
  return item === undefined ? { text: owner.text === DOWNLOADED ? DOWNLOADED : UNKNOWN, name: key } : { text: item };
}

export function resultOf(
  pass: Pass,
  name: string | undefined,
  receiver: Value | undefined,
  { args, named }: Group,
): Value {
  if (name && !receiver && pass.functions.has(name)) return pass.functions.call(name, { args, named });
  if (name === 'require' && args[0]?.text.endsWith('.json')) pass.runner.shell.touch('read', args[0].text);
  if (name === 'require' || name === 'import' || name === '__import__') {
    return {
      text: UNKNOWN,
      name:
        args[0]?.text
          .replace(/^node:/, '')
          .split('/')
          .at(-1) ?? '',
    };
  }
  if (name === 'filter' && receiver) return receiver;
  if ((name === 'list' || name === 'sorted') && args[0]) return args[0];
  if (name === 'split' && receiver)
    return { text: UNKNOWN, items: (receiver.name ? (args[0] ?? receiver) : receiver).text.split(' ') };
  pass.runner.shell.recorder.spend(
    args.reduce((sum, arg) => sum + (arg.items?.length ?? 0) * (receiver?.text.length ?? 1), 0),
  );
  const text = BEHAVIOURS.get(name ?? '')?.({ receiver, args, named, runner: pass.runner });
  if (text === undefined) return NOTHING_KNOWN;
  return { text: pass.chooses && baseName(text) === STAR ? text.slice(0, -1) + SOME : text };
}
