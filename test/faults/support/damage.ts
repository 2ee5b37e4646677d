// Each file of the state folder, damaged in a crash.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Chance } from './chance.ts';
import type { Fault } from './fault.ts';
import { afterCrash } from './leftovers.ts';
import type { World } from './world.ts';

type Harm = (bytes: Buffer, chance: Chance) => Buffer;

const emptied: Harm = () => Buffer.alloc(0);
const zeroed: Harm = (bytes) => Buffer.alloc(bytes.length || 100);
/** In its first half, since a script that has lost only its last line may still work. */
const cut: Harm = (bytes, chance) => bytes.subarray(0, chance.below(bytes.length >> 1 || 1));
const garbled: Harm = (_, chance) => Buffer.from(Array.from({ length: 100 }, () => chance.below(256)));
const ANY_HARM = [emptied, zeroed, cut, garbled];

const onlyFile = (folder: string, isWanted = (_name: string) => true) =>
  join(folder, readdirSync(folder).find(isWanted) ?? expect.fail(`Nothing in ${folder}.`));
const printed = (name: string) => (world: World) => join(world.stateDir, 'doors/claude-printed', name);
const inState = (name: string) => (world: World) => join(world.stateDir, name);
const launched = (name: string) => (world: World) => {
  const doors = join(world.stateDir, 'doors');
  const isCurrent = (id: string) =>
    existsSync(join(doors, id, 'door.json')) &&
    readFileSync(join(doors, id, 'door.json'), 'utf8').includes(`"launcherPid":${world.launch.launcher.pid},`);
  return join(onlyFile(doors, isCurrent), name);
};

interface Target {
  readonly name: string;
  file(world: World): string;
  readonly harms?: readonly Harm[];
  /** What calls are told. Without it, Reins must put the file right by itself. */
  readonly remedy?: RegExp;
  /** Does that. */
  follow?(world: World, file: string): unknown;
  readonly stopsRecording?: true;
}

const remove = (_: World, file: string) => rmSync(file);
const printAgain = (world: World) => world.printHook();
const relaunch = (world: World) => world.relaunch();

const TARGETS: readonly Target[] = [
  { name: 'daemon.json', file: inState('daemon.json') },
  { name: 'ticket', file: printed('ticket') },
  { name: 'ticket.json', file: launched('ticket.json') },
  {
    name: 'session record',
    file: (world) => onlyFile(printed('sessions')(world), (name) => !name.endsWith('.tmp')),
    remedy: /session started.*Delete it/s,
    follow: remove,
  },
  {
    name: 'daemon.lock',
    file: inState('daemon.lock'),
    harms: [garbled],
    remedy: /daemon\.lock.*Remove it/s,
    follow: remove,
  },
  { name: 'mask.key', file: inState('mask.key'), remedy: /mask\.key.*Delete it/s, follow: remove },
  { name: 'printed door.json', file: printed('door.json'), remedy: /repeat .*`reins hook`/, follow: printAgain },
  { name: 'launched door.json', file: launched('door.json'), remedy: /Start the agent again/, follow: relaunch },
  {
    name: 'relay',
    file: printed('relay'),
    harms: [emptied],
    remedy: /Set them up again/,
    follow: printAgain,
    stopsRecording: true,
  },
  {
    name: 'recover',
    file: printed('recover'),
    harms: [emptied, zeroed, cut],
    remedy: /reins doctor/,
    follow: printAgain,
    stopsRecording: true,
  },
  {
    name: 'record of trust',
    file: (world) => onlyFile(inState('trust')(world)),
    remedy: /Delete it, then run `reins trust`/,
    follow(world, file) {
      rmSync(file);
      return world.succeed('trust');
    },
  },
  {
    name: 'audit.db',
    file(world) {
      for (const suffix of ['-wal', '-shm']) rmSync(inState(`audit.db${suffix}`)(world), { force: true });
      return inState('audit.db')(world);
    },
    harms: [zeroed, garbled],
    remedy: /audit\.db.*run `reins daemon stop` and move it aside/s,
    async follow(world, file) {
      await world.succeed('daemon', 'stop');
      rmSync(file);
      world.ledger.startOver();
    },
    stopsRecording: true,
  },
];

export const DAMAGE: readonly Fault[] = TARGETS.map(
  ({ name, harms = ANY_HARM, remedy, stopsRecording, ...target }) => ({
    name: `corrupt ${name}`,
    times: 1,
    stopsRecording,
    async inject(world, chance, turn) {
      let file = '';
      await afterCrash(world, () => {
        file = target.file(world);
        const harmed = (harms[turn % harms.length] ?? emptied)(readFileSync(file), chance);
        // A new file, or a reader of the store that is still open here could write its pages back.
        rmSync(file);
        writeFileSync(file, harmed);
      });
      await world.callAround();
      if (remedy) expect(world.ledger.said).toMatch(remedy);
      await target.follow?.(world, file);
    },
  }),
);
