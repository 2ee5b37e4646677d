import type { Environment } from '../../../engine/call.ts';
import { GlobExpander, realPath } from './disk.ts';
import type { Facts, FileFact } from './facts.ts';
import { DEEP, hasGlob } from './text.ts';

/** What the analysis knows before it reads a call. */
export interface Surroundings {
  readonly home: string;
  readonly projectRoot: string;
  readonly env: Environment;
}

export class LimitReached extends Error {}

const MOST_NESTING = 100;
/** Work is counted in characters handled. A call gets a base amount, and more for each character of its own. */
const BASE_WORK = 2_000_000;
const WORK_PER_CHARACTER = 64;
export const STEP_WORK = 64;
/** No system accepts a longer path. */
const LONGEST_PATH = 4096;

/** Gathers the facts of one call, and keeps the work in proportion to its size. */
export class Recorder {
  readonly facts: Facts = { commands: [], files: [], queries: [], downloadsRun: [], gaps: new Set() };
  readonly surroundings: Surroundings;
  /** The content of files that the call itself writes. */
  readonly contents = new Map<string, string>();
  /** For each link or copy that the call itself makes, the original. */
  readonly originals = new Map<string, string>();
  /** Traps, which are followed last, when the variables that they use have been set. */
  readonly later: (() => void)[] = [];
  readonly #globs = new GlobExpander();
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

  /** Adds the fact, and one for each file that its glob matches now. */
  addFile(fact: Omit<FileFact, 'real'>, followLast: boolean): void {
    const { path } = fact;
    this.spend(STEP_WORK + path.length);
    if (path.length > LONGEST_PATH) return;
    const onDisk = fact.host === undefined && path[0] === '/';
    const recursive = fact.recursive || (fact.access === 'delete' && path.includes(DEEP));
    const original = followLast ? this.originals.get(path) : undefined;
    for (const each of onDisk && hasGlob(path) ? [path, ...this.#globs.expand(path)] : [path]) {
      const real = onDisk ? realPath(original ?? each, followLast) : each;
      this.facts.files.push({ ...fact, recursive, path: each, real });
    }
  }
}
