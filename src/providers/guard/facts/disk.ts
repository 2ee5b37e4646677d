// The little that the guard asks of the file system. Whatever is missing or unreadable simply tells it nothing.

import { existsSync, lstatSync, opendirSync, readFileSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { isWithin } from '../../../engine/paths.ts';
import { attempt } from '../../../process/attempt.ts';
import { baseName, matchesName, parentOf, resolvePath, segmentsOf } from './paths.ts';
import { DEEP, hasGlob } from './text.ts';

const MOST_ENTRIES = 1000;
const MOST_MATCHES = 100;
const MOST_LINKS = 8;
/** These lead somewhere else for each process: here, to the daemon's own log. */
const OWN_DESCRIPTOR = /^\/(dev\/std(in|out|err)$|(dev|proc\/self|proc\/thread-self)\/fd\/)/;
const MOST_LOOKUPS = 2000;

/** Of a link itself, not of what it points to. */
export function statusOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

function existingStart(path: string): string {
  let known = '';
  for (const segment of segmentsOf(path)) {
    if (!existsSync(`${known}/${segment}`)) break;
    known += `/${segment}`;
  }
  return known || '/';
}

/** Follows the links in as much of the path as exists. A link at its very end is followed only if `followLast`. */
export function realPath(path: string, followLast = true, links = 0): string {
  if (OWN_DESCRIPTOR.test(path)) return path;
  const link = statusOf(path)?.isSymbolicLink() === true;
  if (link && followLast && links < MOST_LINKS) {
    // The link may dangle, and a write through it still lands at its target.
    return realPath(resolvePath(realPath(parentOf(path)), attempt(() => readlinkSync(path)) ?? ''), true, links + 1);
  }
  let known = link ? parentOf(path) : path;
  if (!existsSync(known)) known = existingStart(known);
  const real = attempt(() => realpathSync.native(known)) ?? known;
  return real === known ? path : resolvePath(real, `./${path.slice(known.length)}`);
}

/** Follows links for one call, in a bounded number of paths. Past that, a path is taken as it is written. */
export class LinkFollower {
  readonly #root: string;
  readonly #kinds = new Map<string, 'link' | 'folder' | 'end'>();
  #lookupsLeft = MOST_LOOKUPS;

  /** `root` is known to have no link in it, so only the names below it are asked about. */
  constructor(root: string) {
    this.#root = root;
  }

  real(path: string, followLast = true): string {
    if (path === this.#root || this.#lookupsLeft-- <= 0) return path;
    if (!isWithin(path, this.#root)) return realPath(path, followLast);
    for (let end = this.#root.length; end < path.length; ) {
      const slash = path.indexOf('/', end + 1);
      if (slash < 0 && !followLast) break;
      end = slash < 0 ? path.length : slash;
      const kind = this.#kindOf(path.slice(0, end));
      if (kind === 'link') return realPath(path, followLast);
      if (kind === 'end') break;
    }
    return path;
  }

  #kindOf(path: string): 'link' | 'folder' | 'end' {
    const known = this.#kinds.get(path);
    if (known) return known;
    const status = hasGlob(path) ? undefined : statusOf(path);
    const kind = status?.isSymbolicLink() ? 'link' : status?.isDirectory() ? 'folder' : 'end';
    this.#kinds.set(path, kind);
    return kind;
  }
}

function entriesOf(folder: string, most: number): string[] {
  const entries: string[] = [];
  const listing = existsSync(folder) ? attempt(() => opendirSync(folder)) : undefined;
  while (listing && entries.length < most) {
    const entry = attempt(() => listing.readSync());
    if (!entry) break;
    entries.push(entry.name);
  }
  listing?.closeSync();
  return entries;
}

/** Expands globs for one call, from a bounded number of folder entries. It never walks a whole tree. */
export class GlobExpander {
  #entriesLeft = MOST_ENTRIES;

  expand(pattern: string): string[] {
    if (pattern.includes(DEEP)) return [];
    let found = [''];
    for (const segment of segmentsOf(pattern)) {
      if (found.length === 0) break;
      found = found.flatMap((folder) => this.#children(folder, segment)).slice(0, MOST_MATCHES);
    }
    return found;
  }

  #children(folder: string, segment: string): string[] {
    if (!hasGlob(segment)) return [`${folder}/${segment}`];
    if (this.#entriesLeft <= 0) return [];
    const entries = entriesOf(folder || '/', this.#entriesLeft);
    this.#entriesLeft -= entries.length + 1;
    return entries.filter((name) => matchesName(segment, name)).map((name) => `${folder}/${name}`);
  }
}

/** The path in one of git's pointer files. */
function pointedAt(file: string): string | undefined {
  const status = statusOf(file);
  const text = status?.isFile() && status.size < 4096 ? attempt(() => readFileSync(file, 'utf8')) : undefined;
  return text && resolvePath(parentOf(file), text.replace(/^gitdir: /, '').trim());
}

/** Where the worktree at `root` keeps its own state, such as its index. */
export function ownGitFolder(root: string): string {
  return pointedAt(`${root}/.git`) ?? `${root}/.git`;
}

/** The folder that all the worktrees of the repository at `root` share. */
export function commonGitFolder(root: string): string {
  const own = ownGitFolder(root);
  return pointedAt(`${own}/commondir`) ?? own;
}

/** The worktree that a `.git` belongs to. A bare repository has none. */
export function worktreeAt(git: string | undefined): string[] {
  return git && baseName(git) === '.git' ? [realPath(parentOf(git))] : [];
}

/** The top folders of the worktrees that were added to a repository. */
export function addedWorktrees(common: string): string[] {
  const names = entriesOf(`${common}/worktrees`, MOST_MATCHES);
  return names.flatMap((name) => worktreeAt(pointedAt(`${common}/worktrees/${name}/gitdir`)));
}
