import { expect } from 'vitest';
import { Chance, SCALE, SEED } from './chance.ts';
import type { World } from './world.ts';

export interface Fault<Target = World> {
  readonly name: string;
  /** How often it happens at scale 1. */
  readonly times: number;
  /** It takes the store, or Reins itself, away for a time. */
  readonly stopsRecording?: true;
  /** Makes it happen and, where it does not pass by itself, does what the messages say. `turn` counts from 0. */
  inject(target: Target, chance: Chance, turn: number): Promise<void>;
}

export const TIME_LIMIT_MS = 600_000 * Math.max(1, SCALE);

/** Injects the faults in a seeded order. One counts once `check` has passed after it. Prints the counts. */
export async function injectAll<Target>(
  target: Target,
  faults: readonly Fault<Target>[],
  check: (fault: Fault<Target>) => Promise<void>,
): Promise<void> {
  const chance = new Chance();
  const counts: Record<string, number> = {};
  const order = chance.shuffled(faults.flatMap((fault) => Array(Math.ceil(fault.times * SCALE)).fill(fault)));
  expect(order).not.toEqual([]);
  for (const [index, fault] of (order as Fault<Target>[]).entries()) {
    const turn = counts[fault.name] ?? 0;
    try {
      await fault.inject(target, chance, turn);
      await check(fault);
    } catch (failure) {
      (failure as Error).message = `Seed ${SEED}, fault ${index}, "${fault.name}": ${(failure as Error).message}`;
      throw failure;
    }
    counts[fault.name] = turn + 1;
  }
  console.log(`Seed ${SEED}: ${order.length} faults.`, counts);
}
