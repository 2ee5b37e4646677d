// What people do while agents run.
import { renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { until } from './chance.ts';
import type { Fault } from './fault.ts';

const AT_ONCE = 20;

export const CHANGES: readonly Fault[] = [
  {
    name: 'twenty first launches at once',
    times: 0.5,
    async inject(world) {
      world.agent.end();
      await world.launch.done;
      await world.succeed('daemon', 'stop');
      const launches = Array.from({ length: AT_ONCE }, () => world.startLaunch());
      const agents = await Promise.all(
        launches.map(async ({ agent, done }) => (await agent) ?? expect.fail((await done).stderr)),
      );
      await world.callAround(agents.map(({ call }) => call));
      await world.expectNoOrphan(() => [world.daemonPid, ...launches.map(({ launcher }) => launcher.pid)]);
      for (const agent of agents) agent.end();
      for (const { done } of launches) expect(await done).toMatchObject({ status: 0 });
      await world.relaunch();
    },
  },
  {
    name: 'reload',
    times: 4,
    async inject(world, _, turn) {
      world.writePolicy(turn + 1);
      await world.succeed('trust');
      await world.underLoad(() => world.succeed('daemon', 'reload'));
      expect(world.ledger.said).not.toContain('could not check');
    },
  },
  {
    name: 'daemon killed during a reload',
    times: 2,
    inject: (world, chance) =>
      world.underLoad(() =>
        Promise.all([world.attempt('daemon', 'reload'), chance.moment(500).then(() => world.signalDaemon())]),
      ),
  },
  {
    name: 'upgrade',
    times: 4,
    stopsRecording: true,
    inject: (world, chance, turn) =>
      world.underLoad(async () => {
        const old = world.daemonPid;
        // As npm does it: the old files go, and a moment later the new ones are there.
        const [dist, aside] = [join(world.installation, 'dist'), join(world.installation, 'aside')];
        renameSync(dist, aside);
        await chance.moment(300);
        utimesSync(join(aside, 'lib/reins.js'), new Date(), new Date());
        renameSync(aside, dist);
        if (turn % 2) await world.succeed('daemon', 'start');
        await until('a new daemon', () => (world.daemonPid ?? old) !== old);
      }),
  },
];
