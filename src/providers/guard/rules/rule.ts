import type { CommandFact, Facts, FileFact } from '../facts/facts.ts';
import type { Layout } from './layout.ts';

export interface Finding {
  /** What the rule objects to. It never holds a secret. */
  readonly target: string;
  /** The file or folder concerned, for exceptions by path. */
  readonly path?: string;
  /** The program concerned, for exceptions by command. */
  readonly by?: CommandFact | undefined;
  /** It goes into the audit, and is not blocked. */
  readonly noteOnly?: boolean;
}

export interface Rule {
  /** What it blocks, for the list of rules. */
  readonly blocks: string;
  /** For the model: one sentence of why. */
  readonly why: string;
  /** For the model: the safe way to the same end. */
  readonly instead: string;
  /** A command that it blocks, and a look-alike that no rule does. */
  readonly example: { readonly block: string; readonly allow: string };
  find(facts: Facts, layout: Layout): Finding[];
}

/** The `find` of a rule that judges each file access alone. */
export function eachFile(objects: (file: FileFact, layout: Layout, facts: Facts) => boolean): Rule['find'] {
  return (facts, layout) => facts.files.filter((file) => objects(file, layout, facts)).map(fileFinding);
}

/** The matches of a glob share it as their target, unless a link leads elsewhere. */
export function fileFinding({ path, real, glob, host, by }: FileFact): Finding {
  return host ? { target: `${host}:${real}`, by } : { target: real === path ? (glob ?? real) : real, path: real, by };
}

/** The `find` of a rule that judges each command alone. `objection` gives the target, if there is one. */
export function eachCommand(
  objection: (command: CommandFact, layout: Layout, facts: Facts) => string | undefined,
): Rule['find'] {
  return (facts, layout) => {
    const findings: Finding[] = [];
    for (const by of facts.commands) {
      const target = objection(by, layout, facts);
      if (target !== undefined) findings.push({ target, path: by.cwd, by });
    }
    return findings;
  };
}

/** The `find` of a rule that has several ways to be broken. */
export function anyOf(...finds: Rule['find'][]): Rule['find'] {
  return (facts, layout) => finds.flatMap((find) => find(facts, layout));
}

/** Works something out once for each fact, or each call's facts, however many rules ask for it. */
export function once<Key extends object, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Result,
): (key: Key, ...rest: Rest) => Result {
  const known = new WeakMap<Key, { result: Result }>();
  return (key, ...rest) => {
    const entry = known.get(key) ?? { result: work(key, ...rest) };
    known.set(key, entry);
    return entry.result;
  };
}

/** ripgrep and its like pass over hidden files unless they are told otherwise. */
export function skipsHidden({ by }: FileFact): boolean {
  return (by?.program === 'rg' || by?.program === 'ag') && !by.args.some((arg) => /^(?:--hidden|-uu+|-\.)$/.test(arg));
}
