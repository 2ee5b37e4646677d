import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { isWithin } from '../../engine/paths.ts';
import { realPath, statOf } from '../paths.ts';
import { commonGitDirectory, projectRoot } from '../repository.ts';

const LONGEST_PATH = 4096;

export interface ScriptSearch {
  /** The config file's folder. */
  readonly folder: string;
  /** Where the commands will start. */
  readonly directory: string;
  /** The top of the config file's checkout. */
  readonly checkout: string;
}

export function searchFor(file: string, directory: string): ScriptSearch {
  const folder = realPath(dirname(file));
  return { folder, directory: realPath(directory), checkout: projectRoot(folder) };
}

/**
 * The existing project files that these commands name, as paths that `resolve(checkout, …)` makes absolute.
 * A relative name counts from the launch directory, where it will be run, and also from the config's folder, so that
 * one approval serves launches from anywhere in the project.
 */
export function namedScripts(commands: Iterable<readonly string[]>, search: ScriptSearch): string[] {
  const { folder, directory, checkout } = search;
  const repository = commonGitDirectory(checkout);
  const roots = [checkout, projectRoot(directory)];
  const isInProject = (path: string) =>
    roots.some((root) => isWithin(path, root)) ||
    (repository !== undefined && commonGitDirectory(projectRoot(dirname(path))) === repository);
  const scripts = new Set<string>();
  for (const word of new Set(Array.from(commands, pathWords).flat())) {
    for (const base of new Set([folder, directory])) {
      const path = resolve(base, word);
      if (!statOf(path)?.isFile()) continue;
      if (!isAbsolute(word)) scripts.add(relative(checkout, path));
      else if (isInProject(path) || isInProject(realPath(path))) scripts.add(path);
    }
  }
  return [...scripts].sort();
}

/** Each argument, and the words inside it, as in `--rules=FILE` and `sh -c 'python3 FILE'`. */
function pathWords([program = '', ...args]: readonly string[]): string[] {
  const withoutOutputs = (argument: string) => argument.replace(/>\s*[^\s;&|>]+/g, ' ');
  const words = args.flatMap((argument) => [argument, ...withoutOutputs(argument).split(/[\s=;&|<>()'"]+/)]);
  // A program without a slash is looked up on PATH.
  return (program.includes('/') ? [program, ...words] : words).filter((word) => word && word.length < LONGEST_PATH);
}

/** The SHA-256 of a file of any size, or undefined if there is no such file. */
export function fingerprint(path: string): string | undefined {
  if (!statOf(path)?.isFile()) return undefined;
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(1 << 18);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let count = readSync(descriptor, buffer); count > 0; count = readSync(descriptor, buffer)) {
      hash.update(buffer.subarray(0, count));
    }
    return hash.digest('hex');
  } catch {
    return 'unreadable';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
