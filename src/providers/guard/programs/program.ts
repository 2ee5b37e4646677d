import { DOWNLOADED, SOME, STAR, UNKNOWN } from '../facts/text.ts';
import type { Shell } from '../shell/shell.ts';

/** One program being started. */
export interface Run {
  readonly name: string;
  readonly args: readonly string[];
  /** Absent when nothing is piped or redirected to it. */
  readonly stdin: string | undefined;
  readonly shell: Shell;
  /** Follows another program, by default in the same place and with the same input, and gives its output. */
  exec(argv: readonly string[], shell?: Shell, stdin?: string): string;
  /** The same for shell text, by default in a new shell. */
  script(source: string, shell?: Shell, stdin?: string): string;
}

/** Records what a program would do, and returns what it would print, if anything is known of that. */
export type Program = (run: Run) => string | undefined;

export type ProgramTable = Readonly<Record<string, Program>>;

/** The table's entries for several names of one behaviour, written with spaces between them. */
export function each(list: string, program: Program): ProgramTable {
  return Object.fromEntries(list.split(/\s+/).map((name) => [name, program]));
}

/** Whatever is made from a download is still a download. */
export function unknownOutput(input: string | undefined): string {
  return input?.includes(DOWNLOADED) ? DOWNLOADED : UNKNOWN;
}

/** Records the reading of `files`, or of the input if there are none, and gives the text. */
export function read({ shell, stdin }: Run, files: readonly string[]): string {
  for (const file of files) shell.touch('read', file);
  return (files.length > 0 ? files : ['-']).map((file) => shell.contentOf(file, stdin)).join('');
}

/** Passes on some of the lines, so a listing of everything is no longer that. */
export function narrowed(text: string): string {
  return text.replaceAll(STAR, SOME);
}

/** Shell text that expands to exactly these words. */
export function quote(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}
