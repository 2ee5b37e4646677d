import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { doorFolder, doorsIn } from '../../src/daemon/door.ts';
import { Hook } from '../support/hooks.ts';
import { Workspace } from '../support/workspace.ts';

const LONG = JSON.stringify({ text: '$(x) \\ é\r\n'.repeat(100_000) });

/** A hook whose daemon says `answer`, and then ends or stalls. */
async function answeredWith(answer: string, ending: 'end' | 'write', seconds: number): Promise<Hook> {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const [folder = ''] = doorsIn(space.stateDir).map(doorFolder);
  const server = createServer((socket) => {
    socket.on('error', () => {}).once('data', () => socket.write('proof'));
    socket.on('data', (chunk) => chunk.at(-1) === 0 && socket[ending](`ok ${Buffer.byteLength(LONG) + 2}\n${answer}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  writeFileSync(join(folder, 'ticket'), `1 ${(server.address() as AddressInfo).port} caller proof ${seconds}\n`);
  return hook;
}

test('a long answer is passed on whole, while the connection stays open', async () => {
  const hook = await answeredWith(`${LONG}\r\n`, 'write', 30);
  const { status, stdout } = await hook.raw(hook.payload('ls'));
  expect([status, stdout.trimEnd() === LONG]).toEqual([0, true]);
});

test.each(['end', 'write'] as const)(
  'none of one that lacks its end is, and the call is denied (%s)',
  async (ending) => {
    const hook = await answeredWith(LONG, ending, 1);
    expect(await hook.before('ls')).toContain('The daemon did not answer');
  },
);
