// The faults of test/faults that need a file system of their own.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { type Fault, injectAll, TIME_LIMIT_MS } from '../faults/support/fault.ts';
import { World } from '../faults/support/world.ts';

const DISK_BYTES = 32 * 2 ** 20;

const mount = (...args: string[]) => execFileSync('mount', args, { stdio: 'pipe' });

function fill({ stateDir }: World): void {
  expect(() => writeFileSync(join(stateDir, 'filler'), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC');
}

/** A launch is refused, with the cause and a file that could not be written. */
async function expectNoLaunch(world: World, cause: RegExp): Promise<void> {
  const { agent, done } = world.startLaunch();
  expect(await agent).toBeUndefined();
  const { stderr } = await done;
  expect(stderr).toMatch(cause);
  expect(stderr).toContain(world.stateDir);
}

const FAULTS: readonly Fault[] = [
  {
    name: 'disk full',
    times: 2,
    async inject(world, chance) {
      await world.underLoad(() => chance.moment(80).then(() => fill(world)));
      await world.callAround();
      await expectNoLaunch(world, /disk is full.*Free some space/s);
      rmSync(join(world.stateDir, 'filler'));
    },
  },
  {
    name: 'disk full, and the daemon killed',
    times: 2,
    stopsRecording: true,
    async inject(world, chance) {
      await world.underLoad(async () => {
        fill(world);
        await chance.moment(80);
        await world.signalDaemon();
      });
      await world.callAround();
      rmSync(join(world.stateDir, 'filler'));
    },
  },
  {
    name: 'read-only state folder',
    times: 2,
    stopsRecording: true,
    async inject(world) {
      // The system refuses this while a file is open for writing, so it is a second mount, over the first.
      mount('--bind', '-o', 'ro', world.stateDir, world.stateDir);
      try {
        await world.callAround();
        await world.signalDaemon();
        await world.callAround();
        expect(world.ledger.said).toMatch(/read-only.*Make it writable/s);
        await expectNoLaunch(world, /read-only.*Make it writable/s);
      } finally {
        execFileSync('umount', ['--lazy', world.stateDir]);
      }
    },
  },
];

test('a full or read-only state folder', { timeout: TIME_LIMIT_MS }, async () => {
  expect(readFileSync('/proc/self/mountinfo', 'utf8'), 'run this through isolated.sh').not.toContain(' shared:');
  const world = new World();
  mkdirSync(world.stateDir, { recursive: true });
  mount('-t', 'tmpfs', '-o', `size=${DISK_BYTES},mode=700`, 'state', world.stateDir);
  onTestFinished(() => void execFileSync('umount', ['--lazy', world.stateDir]));
  await world.open();
  await injectAll(world, FAULTS, ({ stopsRecording }) => world.expectSound(!stopsRecording));
  await world.close();
  console.log(world.ledger.totals);
});
