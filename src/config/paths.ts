import { lstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/** The directory and each one above it, nearest first. */
export function ancestors(directory: string): string[] {
  const folders = [resolve(directory)];
  for (let folder = resolve(directory); folder !== dirname(folder); folder = dirname(folder)) {
    folders.push(dirname(folder));
  }
  return folders;
}

/** Follows links. Undefined for whatever cannot be reached, for any reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A link that leads nowhere counts. */
export function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

/** The path without links, or as it is if it does not exist. */
export function realPath(path: string): string {
  return statOf(path) ? realpathSync(path) : path;
}
