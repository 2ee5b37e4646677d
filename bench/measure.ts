import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { printTable } from '../src/cli/table.ts';

/** Does one timed thing, or gives its own time in milliseconds. `n` counts its calls, and lets it vary its input. */
export type Contender = (n: number) => unknown;

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)] ?? Number.NaN;
}

interface Schedule {
  readonly rounds: number;
  /** Rounds before those that count. */
  readonly warmUp?: number;
  /** The calls that a contender makes in its turn. */
  readonly run?: { readonly untimed: number; readonly timed: number };
  readonly firstInput?: number;
}

/** Median milliseconds of each. They take turns within each round, so that all meet the same machine. */
export async function race<Name extends string>(
  contenders: Record<Name, Contender>,
  { rounds, warmUp = 2, run = { untimed: 0, timed: 1 }, firstInput = 0 }: Schedule,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, contender]) => ({
    name,
    contender,
    times: [] as number[],
  }));
  for (let round = 0; round < warmUp + rounds; round++) {
    // In a new order each round, so that none always follows the same neighbour.
    const place = (name: string) => hash('sha256', `${round} ${name}`);
    for (const { contender, times } of entries.toSorted((one, other) =>
      place(one.name).localeCompare(place(other.name)),
    )) {
      const length = run.untimed + run.timed;
      for (let call = 0; call < length; call++) {
        const startedAt = performance.now();
        const own = await contender(firstInput + round * length + call);
        if (round >= warmUp && call >= run.untimed)
          times.push(typeof own === 'number' ? own : performance.now() - startedAt);
      }
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export interface Where {
  readonly cwd: string;
  readonly env: Record<string, string>;
}

/** Runs a whole process and gives its stdout. Any status but those accepted is a fault of the benchmark. */
export function execute(
  [program = '', ...args]: readonly string[],
  where: Where,
  input?: string,
  accepted = [0],
): string {
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd: where.cwd,
    env: where.env,
    input,
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  });
  if (!accepted.includes(status ?? -1))
    throw new Error(`${program} ${args.join(' ')} gave status ${status}: ${stderr}`);
  return stdout;
}

export const NODE_START = [process.execPath, '-e', ''];

export interface Figure {
  readonly name: string;
  readonly ms?: number;
  /** The comparison that matters, and the bound that it should meet. */
  readonly ratio?: { readonly of: string; readonly value: number; readonly atLeast?: number; readonly atMost?: number };
}

export function printFigures(title: string, figures: readonly Figure[]): void {
  const rows = figures.map(({ name, ms, ratio }) => {
    const time = ms === undefined ? '' : ms.toFixed(ms < 1 ? 3 : ms < 20 ? 2 : 0);
    if (!ratio) return [name, time];
    const { of, value, atLeast, atMost } = ratio;
    const goal = atLeast ? `at least ${atLeast}` : atMost ? `at most ${atMost}` : '';
    const met = value >= (atLeast ?? Number.NEGATIVE_INFINITY) && value <= (atMost ?? Number.POSITIVE_INFINITY);
    return [name, time, `${value.toPrecision(3)} ${of}`, goal && `${goal}: ${met ? 'met' : 'MISSED'}`];
  });
  console.log();
  printTable([title, 'ms', 'ratio', 'goal'], rows);
}
