import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ancestors, realPath, statOf } from './paths.ts';

const LONGEST_POINTER = 8192;

/** The enclosing git top level, else the directory itself, which need not exist. */
export function projectRoot(directory: string): string {
  return ancestors(directory).find(isTopLevel) ?? resolve(directory);
}

/**
 * The git directory that all worktrees of a repository share, given the top level of one. Undefined for any other
 * folder. Anyone can write a `.git` file, so it counts only if the repository lists that worktree in return.
 */
export function commonGitDirectory(root: string): string | undefined {
  const marker = join(root, '.git');
  if (!isTopLevel(root)) return undefined;
  if (statOf(marker)?.isDirectory()) return join(realPath(root), '.git');
  const own = followPointer(marker, 'gitdir: ');
  const common = own && followPointer(join(own, 'commondir'));
  if (!own || !common || dirname(own) !== join(common, 'worktrees')) return undefined;
  const listed = followPointer(join(own, 'gitdir'), '', dirname);
  return listed === realPath(root) ? common : undefined;
}

function isTopLevel(folder: string): boolean {
  const marker = join(folder, '.git');
  return statOf(marker)?.isFile() === true || statOf(join(marker, 'HEAD')) !== undefined;
}

/** Git links its directories with one-line files, whose relative paths start beside the file. */
function followPointer(file: string, prefix = '', adjust = (path: string) => path): string | undefined {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > LONGEST_POINTER) return undefined;
  const line = readFileSync(file, 'utf8').replace(/[\r\n]+$/, '');
  return line.startsWith(prefix) ? realPath(adjust(resolve(dirname(file), line.slice(prefix.length)))) : undefined;
}
