import type { Environment } from '../../../engine/call.ts';
import { isWithin } from '../../../engine/paths.ts';
import { GlobExpander, type LinkFollower } from './disk.ts';
import type { Facts, FileFact } from './facts.ts';
import { resolvePath } from './paths.ts';
import { DEEP, hasGlob } from './text.ts';

/** What the analysis knows before it reads a call. */
export interface Surroundings {
  readonly home: string;
  readonly projectRoot: string;
  readonly env: Environment;
  readonly links: LinkFollower;
}

export class LimitReached extends Error {}

const MOST_NESTING = 100;
/** Work is counted in characters handled. A call gets a base amount, and more for each character of its own. */
const BASE_WORK = 1_000_000;
const WORK_PER_CHARACTER = 64;
export const STEP_WORK = 64;
/** Every rule looks at every file, so their number has a limit of its own. */
const MOST_FILES = 10_000;
/** No system accepts a longer path. */
const LONGEST_PATH = 4096;

/** Gathers the facts of one call, and keeps the work in proportion to its size. */
export class Recorder {
  readonly facts: Facts = { commands: [], files: [], queries: [], downloadsRun: [], gaps: new Set() };
  readonly surroundings: Surroundings;
  /** The content of files that the call itself writes. */
  readonly contents = new Map<string, string>();
  /** For each copy or archive that the call itself makes, what went into it. */
  readonly originals = new Map<string, readonly string[]>();
  /** For each link that the call itself makes, its target. */
  readonly links = new Map<string, string>();
  /** For each `>(command)`, the way to follow the command on what is written to it. */
  readonly pipes = new Map<string, (input: string) => void>();
  /** Traps, which are followed last, when the variables that they use have been set. */
  readonly later: (() => void)[] = [];
  readonly globs = new GlobExpander();
  #workLeft: number;
  #nesting = 0;

  constructor(surroundings: Surroundings, size: number) {
    this.surroundings = surroundings;
    this.#workLeft = BASE_WORK + size * WORK_PER_CHARACTER;
  }

  spend(work: number): void {
    this.#workLeft -= work;
    if (this.#workLeft < 0) throw new LimitReached();
  }

  nested<T>(step: () => T): T {
    if (++this.#nesting > MOST_NESTING) throw new LimitReached();
    const result = step();
    this.#nesting--;
    return result;
  }

  /** Adds the fact, one for each file that its glob matches now, and one for each original of a copy that is read. */
  addFile(fact: Omit<FileFact, 'real' | 'glob'>, followLast: boolean): void {
    const { path, access, counterpart, host, by } = fact;
    this.spend(STEP_WORK + path.length);
    if (path.length > LONGEST_PATH) return;
    const local = host === undefined && path[0] === '/';
    const recursive = fact.recursive || (access === 'delete' && path.includes(DEEP));
    const add = (each: string, glob?: string, whole = recursive) => {
      if (this.facts.files.length >= MOST_FILES) throw new LimitReached();
      const linked = local ? this.#throughNewLinks(each, followLast) : each;
      const real = local ? this.surroundings.links.real(linked, followLast) : linked;
      this.facts.files.push({ access, path: each, real, glob, recursive: whole, counterpart, host, by });
    };
    add(path);
    if (local && hasGlob(path)) for (const match of this.globs.expand(path)) add(match, path);
    for (const original of access === 'read' || access === 'send' ? (this.originals.get(path) ?? []) : []) {
      this.spend(STEP_WORK + original.length);
      add(original, undefined, true);
    }
  }

  #throughNewLinks(path: string, followLast: boolean): string {
    for (const [link, target] of this.links) {
      this.spend(link.length);
      if (isWithin(path, link) && (followLast || path !== link))
        return resolvePath(target, `./${path.slice(link.length)}`);
    }
    return path;
  }
}
