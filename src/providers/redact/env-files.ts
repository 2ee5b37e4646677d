import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import type { Scene } from '../../engine/call.ts';
import { attempt } from '../../process/attempt.ts';
import type { Variable } from './variables.ts';

const ENV_FILE = /^\.env(?:rc|[.-].+)?$|\.env$|^\.dev\.vars$/;
const TEMPLATE = /(?:^|[.-])(?:example|sample|template|dist|defaults|schema)(?:\.|$)/;
const NOT_THE_PROJECT = /^\.|^(?:node_modules|vendor|venv|target|dist|build)$/;

const MOST_BYTES = 1024 * 1024;
const MOST_DEPTH = 3;
const MOST_FOLDERS = 300;
/** The whole project is searched this often. The folders that the agent works in are listed on every call. */
const SEARCH_EVERY_MS = 30_000;

/** The project's `.env` files. */
export class EnvFiles {
  readonly #scene: Scene;
  readonly #texts = new Map<string, string>();
  #found: readonly string[] = [];
  #searchedAt = Number.NEGATIVE_INFINITY;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** The variables of each file that is new or has changed since the last call. */
  readChanged(cwd: string): Variable[] {
    const { projectRoot, directory, env } = this.#scene;
    if (performance.now() - this.#searchedAt > SEARCH_EVERY_MS) {
      // Outside a repository the root may be any folder, and macOS asks the user before some of home's are listed.
      const isProject = projectRoot !== env.HOME && existsSync(join(projectRoot, '.git'));
      this.#found = isProject ? search(projectRoot) : [];
      this.#searchedAt = performance.now();
    }
    const near = [...new Set([projectRoot, directory, cwd])].flatMap((folder) => envFilesIn(folder, entriesOf(folder)));
    return [...new Set([...near, ...this.#found])].flatMap((file) => {
      const text = textOf(file);
      if (text === this.#texts.get(file)) return [];
      this.#texts.set(file, text);
      return variablesIn(text);
    });
  }
}

/** Nearest first, so that the limit on folders cuts off the deepest. */
function search(root: string): string[] {
  const folders = [{ path: root, depth: 0 }];
  const files: string[] = [];
  for (const { path, depth } of folders) {
    const entries = entriesOf(path);
    files.push(...envFilesIn(path, entries));
    for (const entry of depth < MOST_DEPTH ? entries : []) {
      if (folders.length >= MOST_FOLDERS || !entry.isDirectory() || NOT_THE_PROJECT.test(entry.name)) continue;
      folders.push({ path: join(path, entry.name), depth: depth + 1 });
    }
  }
  return files;
}

function envFilesIn(folder: string, entries: readonly Dirent[]): string[] {
  return entries
    .filter(({ name }) => ENV_FILE.test(name) && !TEMPLATE.test(name))
    .map(({ name }) => join(folder, name));
}

// What this user cannot read, the agent cannot print, so both of these pass over it.

function entriesOf(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

function textOf(file: string): string {
  // A password manager may serve `.env` as a named pipe, which would block.
  const stats = attempt(() => statSync(file));
  return (stats?.isFile() && stats.size <= MOST_BYTES && attempt(() => readFileSync(file, 'utf8'))) || '';
}

/** Each line is also parsed alone, since a value that is commented out or set again later is no less secret. */
function variablesIn(text: string): Variable[] {
  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() !== '');
  return [lines.join('\n'), ...lines.map((line) => line.replace(/^[\s#]+/, ''))]
    .flatMap((part) => Object.entries(parse(part)))
    .map(([name, value]) => ({ name, value, from: 'file' }));
}
