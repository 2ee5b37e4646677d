// What can follow at each place in a command line, from the definitions that `--help` shows.
import type { Argument, Command, Option } from 'commander';
import { ADAPTERS } from '../../engine/vocabulary.ts';
import { DELETABLE, READABLE } from '../fleet/kinds.ts';

export interface Offer {
  /** The verbs so far and a slot: `reins/fleet/get -` for its flags, `… --data` for a flag's value, `… 0` for an argument. */
  readonly key: string;
  /** Whether the key goes on with any number, for an argument that repeats. */
  readonly repeats?: boolean;
  readonly kind: 'words' | 'files' | 'folders';
  readonly words: readonly (readonly [word: string, description?: string])[];
}

/** Where a parser or the verb itself checks the value, by the end of `VERBS NAME`. */
const KNOWN: readonly (readonly [RegExp, readonly string[]])[] = [
  [/ host$|^reins\/(run|init) agent$|^reins\/(check|audit) --agent$/, ADAPTERS],
  [/^reins\/provider name$/, ['guard', 'redact']],
  [/^reins\/fleet\/get kind$/, Object.keys(READABLE)],
  [/^reins\/fleet\/delete kind$/, DELETABLE],
];

export function* offersOf(command: Command, path = command.name()): Iterable<Offer> {
  const help = command.createHelp();
  const [verbs, options] = [help.visibleCommands(command), help.visibleOptions(command)];
  const flags = options.map(({ long = '', description }) => [long, description] as const);
  yield { key: `${path} -`, kind: 'words', words: flags };
  for (const option of options.filter(({ required, optional }) => required || optional)) {
    const values = valuesOf(option, `${path} ${option.long}`, option.flags);
    for (const flag of [option.long, option.short]) if (flag) yield { key: `${path} ${flag}`, ...values };
  }
  for (const [index, argument] of command.registeredArguments.entries()) {
    const values = valuesOf(argument, `${path} ${argument.name()}`, `<${argument.name()}>`);
    yield { key: `${path} ${argument.variadic ? '' : index}`, repeats: argument.variadic, ...values };
  }
  if (verbs.length === 0) return;
  yield { key: `${path} 0`, kind: 'words', words: verbs.map((verb) => [verb.name(), verb.description()]) };
  for (const verb of verbs) yield* offersOf(verb, `${path}/${verb.name()}`);
}

function valuesOf({ argChoices }: Argument | Option, place: string, usage: string): Omit<Offer, 'key'> {
  const words = argChoices ?? KNOWN.find(([pattern]) => pattern.test(place))?.[1] ?? [];
  const kind = /<(file|path|args)>/.test(usage) ? 'files' : usage.includes('<folder>') ? 'folders' : 'words';
  return { kind, words: words.map((word) => [word]) };
}
