// What a crash leaves behind, and what takes a dead daemon's place.
import { once } from 'node:events';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { start } from '../../support/command.ts';
import { relayTicket } from '../../support/false-daemon.ts';
import { until } from './chance.ts';
import type { Fault } from './fault.ts';
import type { World } from './world.ts';

/** Does `act` while the daemon is dead, before the launcher can start another. */
export async function afterCrash(world: World, act: () => unknown): Promise<void> {
  world.launch.launcher.kill('SIGSTOP');
  try {
    await world.signalDaemon();
    await act();
  } finally {
    world.launch.launcher.kill('SIGCONT');
  }
}

const GARBAGE = ['', 'ok 4\n{}\r\n', `${'0'.repeat(32)}ok 4\n{}\r\n`, 'HTTP/1.1 200 OK\r\n\r\n{}'];

export const LEFTOVERS: readonly Fault[] = [
  {
    name: 'stale socket',
    times: 3,
    async inject(world) {
      // The dead daemon's process id has also passed to another program.
      const bystander = start(['sleep', '600'], { cwd: '/' });
      const card = join(world.stateDir, 'daemon.json');
      try {
        await afterCrash(world, async () => {
          writeFileSync(card, JSON.stringify({ ...JSON.parse(readFileSync(card, 'utf8')), pid: bystander.child.pid }));
          expect(await world.succeed('daemon', 'stop')).toContain('not running');
        });
        await world.callAround();
      } finally {
        bystander.child.kill('SIGINT');
      }
      expect((await bystander.done).signal).toBe('SIGINT');
    },
  },
  {
    name: 'socket removed',
    times: 2,
    inject: (world) =>
      world.underLoad(async () => {
        const old = world.daemonPid;
        rmSync(join(world.stateDir, 'daemon.sock'));
        await until('a new daemon', () => (world.daemonPid ?? old) !== old);
      }),
  },
  {
    name: 'reused port',
    times: 4,
    async inject(world, _, turn) {
      const { port } = relayTicket(join(world.stateDir, 'doors/claude-printed'));
      let heard = '';
      const stranger = createServer((socket) =>
        socket
          .on('error', () => {})
          .on('data', (chunk) => {
            heard += chunk;
            socket.end(GARBAGE[turn % GARBAGE.length] ?? '');
          }),
      );
      await afterCrash(world, () => once(stranger.listen(port, '127.0.0.1'), 'listening'));
      await world.callAround().finally(() => stranger.close());
      expect(heard, 'it hears a dead secret, and no call').toMatch(/^claude-printed\.\w+\n$/);
    },
  },
  {
    name: 'store moved from under the daemon',
    times: 2,
    stopsRecording: true,
    async inject(world, _, turn) {
      const store = join(world.stateDir, 'audit.db');
      for (const suffix of turn % 2 ? ['', '-wal', '-shm'] : ['']) renameSync(store + suffix, `${store}.old${suffix}`);
      world.ledger.startOver();
      await world.callAround();
    },
  },
];
