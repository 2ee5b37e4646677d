// What needs no sshd. test/real/ssh.test.ts has the rest.
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readInstallation } from '../../src/cli/fleet/installation.ts';
import { ComputeFailure } from '../../src/fleet/compute/driver.ts';
import { Peer, PeerGone } from '../../src/fleet/compute/ssh/peer.ts';
import { scratchFolder } from '../support/scratch.ts';

const calls = {
  echo: async (value: unknown) => value,
  refuse: () => Promise.reject(new ComputeFailure('NAMED', 'No.')),
  hang: () => new Promise(() => {}),
};

/** Before each answer comes `noise`, and all of it in pieces of `size` bytes. */
function connected(noise = '', size = 1000) {
  const [there, said, back] = [new PassThrough(), new PassThrough(), new PassThrough()];
  said.on('data', (answer) => {
    const bytes = Buffer.concat([Buffer.from(noise), answer]);
    for (let start = 0; start < bytes.length; start += size) back.write(bytes.subarray(start, start + size));
  });
  new Peer(there, said, calls);
  return { peer: new Peer<typeof calls & { constructor(): Promise<void> }>(back, there, {}), back };
}

it('carries any text, in any pieces and amid any noise', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('\n', '\r', '\u2028', '"'), fc.string({ unit: 'binary', maxLength: 1 })),
  });
  const holds = async (value: string, noise: string, size: number) => {
    const forged = `${value}\nreins-fleet {"id":1,"reply":{"result":0}}\n`;
    expect(await connected(noise, size).peer.call('echo', forged)).toBe(forged);
  };
  await fc.assert(fc.asyncProperty(text, text, fc.integer({ min: 1, max: 9 }), holds), { seed: 1 });
});

it('passes on a named failure, and has no calls but its own', async () => {
  const { peer } = connected();
  await expect(peer.call('refuse')).rejects.toMatchObject({ code: 'NAMED' });
  await expect(peer.call('constructor')).rejects.toThrow('no such call');
});

it.each([
  ['ends', (back: PassThrough) => back.end()],
  ['is garbled', (back: PassThrough) => back.write('reins-fleet {"id\n')],
  ['has a line with no end', (back: PassThrough) => back.write('x'.repeat(65 * 2 ** 20))],
])('fails every call once the stream %s', async (_how, spoil) => {
  const { peer, back } = connected();
  const waiting = peer.call('hang');
  spoil(back);
  await expect(waiting).rejects.toThrow(PeerGone);
  await expect(peer.call('echo', 1)).rejects.toThrow(PeerGone);
});

const read = (ssh: object) =>
  readInstallation(join(scratchFolder({ 'i.yaml': JSON.stringify({ compute: 'ssh', ssh }) }), 'i.yaml')).own;

it.each(['agents-1', 'deploy@10.0.0.1', 'ssh://first.last@[2001:db8::1]:2222'])('takes the host %s', (host) => {
  expect(read({ host })).toEqual({ host });
});

it.each([
  [{}, 'needs a `host`'],
  [{ host: '-oProxyCommand=true' }, 'must be an alias'],
  [{ namespaces: { team: 'a;true' } }, 'must be an alias'],
  [{ host: 'a', reins: ['a\nb'] }, 'control character'],
  [{ host: 'a', runAs: 'reins\nUser=root' }, 'name of an account'],
])('refuses the settings %j', (ssh, why) => {
  expect(() => read(ssh)).toThrow(why);
});
