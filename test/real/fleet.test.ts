import { expect, it } from 'vitest';
import { Machine } from '../fleet/support/machine.ts';
import { runJourney } from './support/fleet-journey.ts';
import { node24, pinned } from './support/programs.ts';

// The SSH Compute takes the same driver through the whole journey.
it('runs the real OpenClaw on the local Compute', async () => {
  const machine = new Machine();
  await machine.serve({ local: { openclaw: [node24(), pinned('node_modules/openclaw/openclaw.mjs')] } });
  await runJourney({ machine, auth: 'api_key' }, { startsOnce: true });
  await expect.poll(() => machine.processes).toEqual([]);
}, 900_000);
