import { posix } from 'node:path';
import { isWithin } from '../../../engine/paths.ts';
import { DEEP, hasGlob, isUnknown, ONE, STAR, UNKNOWN } from './text.ts';

/** An empty segment, `.` or `..`. */
const UNTIDY = /\/\.{0,2}(?:\/|$)/;

function tidied(absolute: string): string {
  return UNTIDY.test(absolute) ? posix.resolve(absolute) : absolute;
}

/** An absolute path, or one that begins with UNKNOWN when its start cannot be known. */
export function resolvePath(cwd: string, path: string): string {
  if (path[0] === '/') return tidied(path);
  if (isUnknown(path.slice(0, 1))) return UNKNOWN + posix.resolve(`/${path}`).slice(2);
  return cwd[0] === '/' ? tidied(path === '.' ? cwd : `${cwd}/${path}`) : resolvePath('/', `${cwd}/${path}`);
}

/** For a path that no shell expands, such as a file tool's. */
export function expandHome(path: string, home: string): string {
  return path === '~' || path.startsWith('~/') ? home + path.slice(1) : path;
}

export function baseName(path: string): string {
  return posix.basename(path);
}

export function parentOf(path: string): string {
  return posix.dirname(path);
}

export function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}

/** Matches with one point to return to, so the time is at most the product of the lengths. */
function matchSequence(
  pattern: ArrayLike<string>,
  subject: ArrayLike<string>,
  many: string,
  same: (expected: string, given: string) => boolean,
): boolean {
  let [next, lastMany, resume] = [0, -1, 0];
  for (let at = 0; at < subject.length; ) {
    const expected = pattern[next];
    if (expected === many) [lastMany, resume] = [next++, at];
    else if (expected !== undefined && same(expected, subject[at] ?? '')) [next, at] = [next + 1, at + 1];
    else if (lastMany < 0) return false;
    else [next, at] = [lastMany + 1, ++resume];
  }
  while (pattern[next] === many) next++;
  return next === pattern.length;
}

export function matchesText(pattern: string, text: string): boolean {
  return matchSequence(pattern, text, STAR, (expected, given) => expected === ONE || expected === given);
}

/** As in a shell, a wildcard does not match a leading dot. */
export function matchesName(pattern: string, name: string): boolean {
  return pattern === name || ((name[0] !== '.' || pattern[0] === '.') && matchesText(pattern, name));
}

export function matchesPath(pattern: string, path: string): boolean {
  return hasGlob(pattern) ? matchSequence(segmentsOf(pattern), segmentsOf(path), DEEP, matchesName) : pattern === path;
}

/** Whether the pattern names `path` or a folder above it. */
export function covers(pattern: string, path: string): boolean {
  return hasGlob(pattern) ? matchesPath(`${pattern}/${DEEP}`, path) : isWithin(path, pattern);
}

/** The folder that `folder/*` empties; any other path as it is. */
export function emptiedFolder(pattern: string): string {
  let end = pattern.length;
  while (pattern[end - 2] === '/' && (pattern[end - 1] === STAR || pattern[end - 1] === DEEP)) end -= 2;
  return pattern.slice(0, end) || '/';
}
