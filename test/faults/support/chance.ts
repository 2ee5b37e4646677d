import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';

export const SEED = Number(process.env.REINS_FAULT_SEED ?? 1);
/** Multiplies the number of faults of each kind. */
export const SCALE = Number(process.env.REINS_FAULT_SCALE ?? 1);

/** Seeded choices. The seed fixes the faults, their order and their delays; the system's scheduler adds its own. */
export class Chance {
  readonly #numbers = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: Math.ceil(2000 * SCALE) });
  #used = 0;

  below(bound: number): number {
    return (this.#numbers[this.#used++ % this.#numbers.length] ?? 0) % bound;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }

  moment(withinMs: number): Promise<void> {
    return sleep(this.below(withinMs));
  }
}

/** The first thing that `look` finds. It looks often, since what it waits for may last only a moment. */
export async function until<Found>(
  what: string,
  look: () => Found | Promise<Found>,
): Promise<Exclude<Found, false | undefined>> {
  for (const giveUpAt = Date.now() + 60_000; Date.now() < giveUpAt; await sleep(10)) {
    const found = await look();
    if (found !== false && found !== undefined) return found as Exclude<Found, false | undefined>;
  }
  throw new Error(`Waited in vain for ${what}.`);
}
