import type { Settings } from '../config/agent/model.ts';

export const LONGEST_WAIT_MS = 5 * 60_000;

/** The wait after so many retries. It is jittered, so that agents that failed together do not come back together. */
export function backoffMs({ baseDelayMs, backoffFactor }: Settings['retry'], retries: number): number {
  return Math.min(baseDelayMs * backoffFactor ** retries * (0.5 + Math.random() / 2), LONGEST_WAIT_MS);
}
