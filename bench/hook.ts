// The command from `reins hook claude --print` as a whole process, beside the best peer's.
import assert from 'node:assert';
import { quoteForShell } from '../src/process/quote.ts';
import { pinned } from '../test/real/support/programs.ts';
import { isBlocked, postToolUse, preToolUse } from './commands.ts';
import { execute, type Figure, NODE_START, race } from './measure.ts';
import { atSite } from './site.ts';

export const peerCommand = () =>
  [process.execPath, pinned('node_modules/cc-safety-net/dist/bin/cc-safety-net.js'), 'hook', '--coding-cli']
    .map(quoteForShell)
    .join(' ');

export const PEER_ENV = { CC_SAFETY_NET_NO_UPDATE_CHECK: '1' };

export function hook(): Promise<Figure[]> {
  return atSite(async (site) => {
    const relay = site.reins(['hook', 'claude', '--print']).trim();
    const where = { ...site, env: { ...site.env, ...PEER_ENV } };
    const shell = (command: string, input: string) => execute(['/bin/sh', '-c', command], where, input);
    const guarded = (command: string) => (n: number) =>
      assert.equal(shell(command, preToolUse(site.cwd, n)).includes('"deny"'), isBlocked(n));
    const nodeStart = NODE_START.map(quoteForShell).join(' ');
    const results = [0, 1, 2].map((n) =>
      postToolUse(site.cwd, `export const value${n} = compute(items, "text");\n`.repeat(24_000)),
    );
    const withSecret = results[0]?.replace('value0', `ghp_${'a1B2c3D4e5F6'.repeat(3)}`) ?? '';

    const contenders = {
      empty: (n: number) => void shell('', preToolUse(site.cwd, n)),
      reins: guarded(relay),
      node: (n: number) => void shell(nodeStart, preToolUse(site.cwd, n)),
      peer: guarded(peerCommand()),
    };
    const inRuns = await race(contenders, { rounds: 30, warmUp: 0, run: { untimed: 2, timed: 3 } });
    const singly = await race(contenders, { rounds: 150, warmUp: 0, firstInput: 150 });
    assert.equal(site.reins(['audit', '--json']).trim().split('\n').length, 300);
    const large = await race(
      {
        result: (n) => assert.equal(shell(relay, results[n % 3] ?? ''), '{}\n'),
        masked: () => assert(shell(relay, withSecret).includes('[REDACTED')),
        node: () => void shell(nodeStart, ''),
      },
      { rounds: 20 },
    );

    const compare = (how: string, { empty, ...times }: typeof singly): Figure[] => {
      const [reins, node, peer] = [times.reins - empty, times.node - empty, times.peer - empty];
      return [
        { name: `${how}: empty sh -c, taken off the next three`, ms: empty },
        { name: `${how}: Reins, guard and audit on`, ms: reins },
        { name: `${how}: cc-safety-net`, ms: peer, ratio: { of: 'times Reins', value: peer / reins, atLeast: 25 } },
        { name: `${how}: node -e ''`, ms: node, ratio: { of: 'times Reins', value: node / reins, atLeast: 8 } },
      ];
    };
    return [
      ...compare('in runs', inRuns),
      // Each call then follows another program, and finds the processor's caches cold.
      ...compare('singly', singly),
      {
        name: 'Reins, a 1 MB result with redaction',
        ms: large.result,
        ratio: { of: 'Node starts', value: large.result / large.node, atMost: 2 },
      },
      {
        name: 'the same with a secret in it, so that all of it comes back',
        ms: large.masked,
        ratio: { of: 'Node starts', value: large.masked / large.node, atMost: 2 },
      },
    ];
  });
}
