// What a decision costs inside the daemon: the guard, redaction, and a provider that is a program.
import assert from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../src/engine/call.ts';
import { packageFile } from '../src/process/installation.ts';
import { BUILTINS } from '../src/providers/builtins.ts';
import { guardOf, jsonCases } from '../test/guard/support.ts';
import { eventOf, policyOf, providerOf, stepOf } from '../test/support/policy.ts';
import { sceneOf, shellCall } from '../test/support/scene.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { preToolUse } from './commands.ts';
import { execute, type Figure, NODE_START, race } from './measure.ts';
import { atSite } from './site.ts';

const startNode = () => void execute(NODE_START, { cwd: '/', env: {} });

export async function guard(): Promise<Figure[]> {
  const { effects } = guardOf();
  const cases = jsonCases('policy.jsonl');
  const { decision } = await race(
    { decision: (n) => effects(cases[n % cases.length]?.given ?? '') },
    { rounds: 10 * cases.length },
  );
  const heredoc = (lines: number) => `cat > a.txt <<EOF\n${'a line of text with $HOME in it\n'.repeat(lines)}EOF`;
  const [small, large] = [heredoc(3200), heredoc(32_000)];
  const times = await race(
    { node: startNode, small: () => effects(small), large: () => effects(large) },
    { rounds: 9 },
  );
  return [
    {
      name: 'a decision, over the labelled cases',
      ms: decision,
      ratio: { of: 'to one Node start', value: times.node / decision, atLeast: 100 },
    },
    { name: 'a 100 kB here-document', ms: times.small },
    {
      name: 'a 1 MB here-document',
      ms: times.large,
      ratio: { of: 'times 100 kB', value: times.large / times.small, atMost: 12 },
    },
  ];
}

export async function redaction(): Promise<Figure[]> {
  const redact = BUILTINS.get('redact')?.bind({}, sceneOf());
  assert(redact);
  // Real code, a lock file and prose, with a token in every 100 kB.
  const sources = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.ts'),
  );
  const text = ['package-lock.json', 'docs/guard.md', ...sources.map((name) => `src/${name}`)]
    .map((name) => readFileSync(packageFile(name), 'utf8'))
    .join('');
  const resultOf = (megabytes: number): Call => {
    const whole = text.repeat(Math.ceil((megabytes * 1e6) / text.length)).slice(0, megabytes * 1e6);
    const value = whole.replace(/[\s\S]{100000}/g, (part) => `${part} ghp_${'a1B2c3D4e5F6'.repeat(3)} `);
    const call = shellCall('cat everything');
    return { ...call, event: 'tool.after', tool: call.tool && { ...call.tool, result: { value, status: 'success' } } };
  };
  const masking = (call: Call) => () => assert.equal(redact.run('mask', call)[0]?.type, 'replace_result');
  const times = await race({ node: startNode, one: masking(resultOf(1)), ten: masking(resultOf(10)) }, { rounds: 11 });
  return [
    { name: '1 MB', ms: times.one, ratio: { of: 'Node starts', value: times.one / times.node, atMost: 1 } },
    { name: '10 MB', ms: times.ten, ratio: { of: 'times 1 MB', value: times.ten / times.one, atMost: 12 } },
  ];
}

export function provider(): Promise<Figure[]> {
  return atSite(async (site) => {
    const argv = ['python3', packageFile('examples/providers/forbid_commands.py')];
    const step = stepOf('python', 'check', ['block'], 'block');
    writeFiles(site.cwd, {
      'with.json': policyOf({
        providers: { python: providerOf(argv, { phrases: ['terraform destroy'] }) },
        events: { 'tool.before': eventOf([step]) },
      }),
      'without.json': policyOf({ events: { 'tool.before': eventOf([]) } }),
    });
    const paced = (work: (n: number) => unknown) => async (n: number) => {
      await sleep(100);
      const startedAt = performance.now();
      work(n);
      return performance.now() - startedAt;
    };
    const hookOf = (policy: string) => {
      const command = site.reins(['hook', 'claude', '--print', '--config', policy]).trim();
      return paced((n) => assert.equal(execute(['/bin/sh', '-c', command], site, preToolUse(site.cwd, 8 * n)), '{}\n'));
    };
    const describe = JSON.stringify({ api_version: 'aw-provider/v1alpha1', request_id: '1', method: 'describe' });
    // All three in a round would put 300 ms between the provider's calls, so it runs alone, between two halves of the rest.
    const others = { without: hookOf('without.json'), cold: paced(() => execute(argv, site, describe)) };
    const before = await race(others, { rounds: 15 });
    const { spare } = await race({ spare: hookOf('with.json') }, { rounds: 30 });
    const after = await race(others, { rounds: 15 });
    const [without, cold] = [(before.without + after.without) / 2, (before.cold + after.cold) / 2];
    return [
      { name: 'the Python example, started cold', ms: cold },
      {
        name: 'what it adds to a hook, calls 100 ms apart',
        ms: spare - without,
        ratio: { of: 'cold starts', value: (spare - without) / cold, atMost: 0.5 },
      },
    ];
  });
}
