import { homedir } from 'node:os';
import type { EnforcementFiles, Scene } from '../../../engine/call.ts';
import { isWithin } from '../../../engine/paths.ts';
import { addedWorktrees, commonGitFolder, LinkFollower, realPath, statusOf, worktreeAt } from '../facts/disk.ts';
import { resolvePath } from '../facts/paths.ts';
import { FRESH } from '../facts/text.ts';

const TEMP_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm', '/private/tmp', '/private/var/tmp'];
/** macOS gives each user a temp folder under these, two levels down. */
const MAC_TEMP = /^(?:\/private)?\/var\/folders\/[^/]+\/[^/]+\/[TC](?=\/|$)/;

/** The folders and files that the rules care about, for one launch. */
export class Layout {
  readonly home: string;
  /** The home folder as named, and with links followed. */
  readonly homes: readonly string[];
  readonly project: string;
  /** Each path both as named and with links followed. */
  readonly enforcement: EnforcementFiles;
  /** False in a dry run on a project that does not exist, where a missing file proves nothing. */
  readonly onDisk: boolean;
  readonly #temps: readonly string[];
  readonly #commonGit: string;
  /** The project, and the main worktree if that is another. */
  readonly #fixedRoots: readonly string[];
  #roots: readonly string[] | undefined;
  #links: LinkFollower;
  #cwd = '/';

  constructor({ env, projectRoot, enforcement }: Scene) {
    const bothWays = (paths: readonly string[]) => [...new Set(paths.flatMap((path) => [path, realPath(path)]))];
    this.home = resolvePath('/', env.HOME || homedir());
    this.homes = bothWays([this.home]);
    this.project = realPath(projectRoot);
    this.#commonGit = commonGitFolder(this.project);
    this.#fixedRoots = [this.project, ...worktreeAt(this.#commonGit)];
    this.#links = new LinkFollower(this.project);
    this.onDisk = statusOf(projectRoot) !== undefined;
    this.enforcement = {
      policy: bothWays(enforcement.policy),
      state: bothWays(enforcement.state),
      hooks: bothWays(enforcement.hooks),
    };
    const own = env.TMPDIR?.[0] === '/' ? realPath(resolvePath('/', env.TMPDIR)) : '/';
    // A TMPDIR inside the home folder is temp; one that is the home folder, or the root, is a mistake.
    this.#temps = own === '/' || this.homes.includes(own) ? TEMP_FOLDERS : [own, ...TEMP_FOLDERS];
  }

  /** The project and its other worktrees, read from the disk at most once between two calls of `refresh`. */
  get roots(): readonly string[] {
    this.#roots ??= [...new Set([...this.#fixedRoots, ...addedWorktrees(this.#commonGit)])];
    return this.#roots;
  }

  get links(): LinkFollower {
    return this.#links;
  }

  /** Forgets what may have changed on the disk since the last call. `cwd` is where the agent is now. */
  refresh(cwd: string): void {
    this.#cwd = cwd;
    this.#roots = undefined;
    this.#links = new LinkFollower(this.project);
  }

  /** The temp folder that is, or holds, this path. */
  tempFolderOf(path: string): string | undefined {
    return this.#temps.find((folder) => isWithin(path, folder)) ?? MAC_TEMP.exec(path)?.[0];
  }

  /** Made by the call itself; or in a temp folder, and not in a home or a project that happens to lie there. */
  isScratch(path: string): boolean {
    if (path.includes(FRESH)) return true;
    const temp = this.tempFolderOf(path);
    if (temp === undefined) return false;
    const holds = (kept: string) => isWithin(path, kept) && isWithin(kept, temp);
    return !holds(this.project) && !this.homes.some(holds) && !this.roots.some(holds);
  }

  /** A scratch clone that the command goes to. The one that the agent works in holds work, wherever it lies. */
  isThrowawayClone(folder: string): boolean {
    if (!this.isScratch(folder)) return false;
    const cwd = this.links.real(this.#cwd);
    return !isWithin(cwd, folder) && (!isWithin(folder, cwd) || !statusOf(`${cwd}/.git`));
  }
}
