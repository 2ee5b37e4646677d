// Processes that end without warning.
import { lstatSync, readlinkSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Process } from './census.ts';
import { until } from './chance.ts';
import type { Fault } from './fault.ts';
import { expectRemedy } from './ledger.ts';
import type { World } from './world.ts';

const isDaemon = ({ args }: Process) => args.includes(' daemon serve ');

const killOne = (world: World, what: string, matches: (process: Process) => boolean) =>
  until(what, () => world.census.signal(matches));

export const KILLS: readonly Fault[] = [
  {
    name: 'daemon killed',
    times: 10,
    inject: (world, chance) => world.underLoad(() => chance.moment(80).then(() => world.signalDaemon())),
  },
  {
    name: 'daemon terminated',
    times: 3,
    inject: (world, chance) => world.underLoad(() => chance.moment(80).then(() => world.signalDaemon('SIGTERM'))),
  },
  {
    name: 'daemon killed as it starts',
    times: 3,
    inject: (world, chance) =>
      world.underLoad(async () => {
        await world.signalDaemon();
        await until('a new daemon', () => world.census.take().some(isDaemon));
        await chance.moment(150);
        await killOne(world, 'a daemon', isDaemon);
      }),
  },
  {
    name: 'provider killed at work',
    times: 20,
    async inject(world, chance, turn) {
      const sign = join(world.space.root, 'lingering');
      const answer = world.ledger.call(turn % 2 ? world.hook : world.agent.call, 'echo linger');
      await until('the provider to have the call', () => lstatSync(sign, { throwIfNoEntry: false }));
      await chance.moment(30);
      await killOne(world, 'that provider', ({ pid }) => pid === Number(readlinkSync(sign)));
      unlinkSync(sign);
      expect((await answer).runs).toBe(false);
    },
  },
  {
    name: 'provider killed, at work or waiting',
    times: 10,
    inject: (world, chance) =>
      world.underLoad(async () => {
        await chance.moment(30);
        await killOne(world, 'a provider', ({ args }) => /^\S*python3 .*provider\.py/.test(args));
      }),
  },
  {
    name: 'helper shell killed, then the daemon',
    times: 2,
    async inject(world, chance, turn) {
      const name = turn % 2 && process.platform === 'linux' ? 'reins-pipes' : 'reins-watchdog';
      const helper = () => world.census.take().find(({ args }) => args.endsWith(name));
      const { pid } = await until(name, helper);
      await killOne(world, name, (each) => each.pid === pid);
      if (name === 'reins-watchdog') await until('a new watchdog', () => (helper()?.pid ?? pid) !== pid);
      else await world.underLoad(() => chance.moment(50));
      await world.signalDaemon();
    },
  },
  {
    name: 'launcher killed',
    times: 4,
    async inject(world, chance, turn) {
      await world.underLoad(async () => {
        await chance.moment(80);
        world.launch.launcher.kill('SIGKILL');
        if (turn % 2) await world.signalDaemon();
      });
      // The agent keeps its terminal and its work, and stays under its policy.
      await world.callAround();
      await world.relaunch();
    },
  },
  {
    name: 'launcher killed as it starts',
    times: 4,
    async inject(world, chance) {
      const { launcher, agent, done } = world.startLaunch();
      await chance.moment(500);
      launcher.kill('SIGKILL');
      const survivor = await agent;
      if (survivor) await world.callAround([survivor.call]);
      survivor?.end();
      await done;
    },
  },
  {
    name: 'daemon killed during a launch',
    times: 3,
    async inject(world, chance) {
      const { agent, done } = world.startLaunch();
      await chance.moment(400);
      await world.signalDaemon();
      const started = await agent;
      if (started) await world.callAround([started.call]);
      started?.end();
      const { status, stderr } = await done;
      if (started) expect(status, stderr).toBe(0);
      else expectRemedy(stderr);
    },
  },
];
