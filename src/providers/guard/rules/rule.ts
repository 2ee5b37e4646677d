import type { CommandFact, Facts, FileFact } from '../facts/facts.ts';
import type { Layout } from './layout.ts';

export interface Finding {
  /** What the rule objects to. It never holds a secret. */
  readonly target: string;
  /** The file or folder concerned, for exceptions by path. */
  readonly path?: string;
  /** The program concerned, for exceptions by command. */
  readonly by?: CommandFact | undefined;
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
export function eachFile(objects: (file: FileFact, layout: Layout) => boolean): Rule['find'] {
  return ({ files }, layout) =>
    files
      .filter((file) => objects(file, layout))
      .map(({ real, host, by }) => (host ? { target: `${host}:${real}`, by } : { target: real, path: real, by }));
}

/** The `find` of a rule that judges each command alone. `objection` gives the target, if there is one. */
export function eachCommand(objection: (command: CommandFact, layout: Layout) => string | undefined): Rule['find'] {
  return ({ commands }, layout) =>
    commands.flatMap((by) => {
      const target = objection(by, layout);
      return target === undefined ? [] : { target, path: by.cwd, by };
    });
}
