// The files that a built-in may touch.
import { join, relative, resolve } from 'node:path';
import { ancestors, isPresent, realPath, statOf } from '../../config/paths.ts';
import { isWithin } from '../../engine/paths.ts';
import type { Setup } from '../protocol.ts';

/** Some folders, by default the project, and all that is in them once links are followed. */
export class Reach {
  readonly #roots: readonly string[];
  readonly #setup: Setup<unknown>;

  constructor(setup: Setup<unknown>, roots: readonly string[] = []) {
    this.#setup = setup;
    this.#roots = roots.length > 0 ? roots.map((root) => this.#real(root)) : [realPath(setup.project_root)];
  }

  /** The path without links. Throws if it is out of reach. */
  locate(path: string): string {
    const real = this.#real(path);
    if (this.#roots.some((root) => isWithin(real, root))) return real;
    throw new Error(`That path is outside the folders that this tool may reach: ${this.#roots.join(', ')}.`);
  }

  holds(path: string): boolean {
    try {
      return Boolean(this.locate(path));
    } catch {
      return false;
    }
  }

  /** Reads `~` as the guard does, so that both mean the same file. */
  #real(path: string): string {
    const { directory, env } = this.#setup;
    const whole = resolve(directory, env.HOME && /^~(?:\/|$)/.test(path) ? join(env.HOME, path.slice(1)) : path);
    const existing = ancestors(whole).find(isPresent) ?? '/';
    if (!statOf(existing)) throw new Error('That path goes through a link that leads nowhere.');
    return join(realPath(existing), relative(existing, whole));
  }
}
