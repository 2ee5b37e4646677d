// Every value that the analysis handles is a plain string, in which a few of Unicode's noncharacters stand for
// what is only known at run time. So a gap survives being joined, piped, or parsed again by a nested shell.

/** Any text, perhaps none. */
export const UNKNOWN = '\uFDD0';
/** Any text, from the network. */
export const DOWNLOADED = '\uFDD1';
/** One unremarkable name, such as a date or a count: never empty, `..` or holding a slash. */
export const SOME = '\uFDD2';
/** A glob's `*`. */
export const STAR = '\uFDD3';
/** A glob's `?` or `[…]`. */
export const ONE = '\uFDD4';
/** A path segment that stands for any number of folders, as `**` does. */
export const DEEP = '\uFDD5';
/** Parts two words, or two elements of an array. */
export const BREAK = '\uFDD6';
/** Keeps a quoted empty word from being dropped. */
export const QUOTED = '\uFDD7';
/** The random part of a name that this same call makes, as `mktemp` does. Nothing of value was there before. */
export const FRESH = '\uFDD8';

/** What a filter prints that cuts each line at its `=`. It hides the values only if every line has that form. */
export const NAMES_ONLY = SOME + SOME;

const MARKS = /[\uFDD0-\uFDD8]/g;
const SHOWN: Readonly<Record<string, string>> = { [STAR]: '*', [ONE]: '?', [DEEP]: '**', [BREAK]: ' ', [QUOTED]: '' };

/** Outside text must not forge a mark. */
export function withoutMarks(text: string): string {
  return text.replace(MARKS, '\uFFFD');
}

/** For people and for their patterns: globs as they are typed, and `…` for what is not known. */
export function shown(text: string): string {
  return text.replace(MARKS, (mark) => SHOWN[mark] ?? '…');
}

export function isUnknown(text: string): boolean {
  return text.includes(UNKNOWN) || text.includes(DOWNLOADED);
}

export function hasGlob(text: string): boolean {
  return /[\uFDD3-\uFDD5]/.test(text);
}

/** Makes the wildcards of a typed pattern active. */
export function asGlob(pattern: string): string {
  return pattern.replace(/(?<=^|\/)\*\*(?=\/)|\*+|\?|\[[^\]/[]{1,64}\]/g, (wildcard, at: number) => {
    if (wildcard === '**' && pattern[at + 2] === '/') return DEEP;
    return wildcard[0] === '*' ? STAR : ONE;
  });
}

/** A table's list of names, written with spaces between them. */
export function names(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/).filter(Boolean));
}

/** A table whose keys are such lists. */
export function byName<Entry>(table: Readonly<Record<string, Entry>>): ReadonlyMap<string, Entry> {
  return new Map(Object.entries(table).flatMap(([list, entry]) => [...names(list)].map((name) => [name, entry])));
}

/** `NAME=value` as its two halves. */
export function splitAssignment(word: string): [name: string, value: string] | undefined {
  const equals = word.indexOf('=');
  return equals > 0 ? [word.slice(0, equals), word.slice(equals + 1)] : undefined;
}

/** An address without its user and password. */
export function withoutLogin(address: string): string {
  return address.replace(/^(\w+:\/\/)[^/]*@/, '$1');
}

export function lines(text: string): string[] {
  return text.split(/[\n\0]/).filter(Boolean);
}
