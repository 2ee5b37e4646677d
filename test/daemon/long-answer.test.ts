import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { doorFolder, doorsIn } from '../../src/daemon/door.ts';
import { Hook } from '../support/hooks.ts';
import { Workspace } from '../support/workspace.ts';

test('a long answer that breaks off or stalls is not passed on, and the call is denied', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const [folder = ''] = doorsIn(space.stateDir).map(doorFolder);
  for (const ending of ['end', 'write'] as const) {
    const server = createServer((socket) => {
      socket.on('error', () => {}).once('data', () => socket.write('proof'));
      socket.on('data', (chunk) => chunk.at(-1) === 0 && socket[ending](`ok 20000\n{${' '.repeat(10_000)}}`));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    writeFileSync(join(folder, 'ticket'), `1 ${(server.address() as AddressInfo).port} caller proof 1\n`);
    expect(await hook.before('ls')).toContain('Reins');
  }
});
