// After each fault: no blocked call ran, each answer is in the audit, no process is orphaned, each message gave a
// remedy, and work goes on. `npm run test:faults` runs many more.
import { test } from 'vitest';
import { CHANGES } from './support/changes.ts';
import { DAMAGE } from './support/damage.ts';
import { injectAll, TIME_LIMIT_MS } from './support/fault.ts';
import { KILLS } from './support/kills.ts';
import { LEFTOVERS } from './support/leftovers.ts';
import { World } from './support/world.ts';

test('faults of all kinds, one after another', { timeout: TIME_LIMIT_MS }, async () => {
  const world = await new World().open();
  const faults = [...KILLS, ...CHANGES, ...LEFTOVERS, ...DAMAGE].filter(({ name }) =>
    name.match(process.env.REINS_FAULT_KINDS ?? ''),
  );
  await injectAll(world, faults, ({ stopsRecording }) => world.expectSound(!stopsRecording));
  await world.close();
  console.log(world.ledger.totals);
});
