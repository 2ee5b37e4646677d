import { execFileSync } from 'node:child_process';

export interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly args: string;
}

const identityOf = ({ pid, args }: Process) => `${pid} ${args}`;

function withDescendants(roots: readonly Process[], all: readonly Process[]): Process[] {
  const tree = new Set(roots);
  for (const { pid } of tree) for (const each of all) if (each.parent === pid) tree.add(each);
  return [...tree];
}

/** The processes of one test: those whose command line names its scratch folder, and all that were ever seen below them. */
export class Census {
  readonly #folder: string;
  #known = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  take(): Process[] {
    const listing = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
    const all = [...listing.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, args = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      args,
    }));
    const roots = all.filter((each) => each.args.includes(this.#folder) || this.#known.has(identityOf(each)));
    const own = withDescendants(roots, all);
    this.#known = new Set(own.map(identityOf));
    return own;
  }

  /** The command lines of those that are neither one of `owners` nor below one. */
  orphans(owners: readonly (number | undefined)[]): string[] {
    const own = this.take();
    const roots = own.filter(({ pid }) => owners.includes(pid));
    const owned = withDescendants(roots, own);
    return own.filter((each) => !owned.includes(each)).map(({ args }) => args);
  }

  /** Signals one of the test's processes. False if there was none that `matches`. */
  signal(matches: (process: Process) => boolean, signal: NodeJS.Signals = 'SIGKILL'): boolean {
    const target = this.take().find(matches);
    try {
      return target !== undefined && process.kill(target.pid, signal);
    } catch {
      return false;
    }
  }
}
