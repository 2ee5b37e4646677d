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

export function lines(text: string): string[] {
  return text.split(/[\n\0]/).filter(Boolean);
}
