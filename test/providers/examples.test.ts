import { createRequire } from 'node:module';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../src/engine/json.ts';
import type { Argv } from '../../src/engine/plan.ts';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { shellCall } from '../support/scene.ts';
import { scratchFolder } from '../support/scratch.ts';
import { invocation, open } from './support.ts';

const TSX = createRequire(import.meta.url).resolve('tsx');
const TYPESCRIPT: Argv = [process.execPath, '--import', TSX, packageFile('examples/providers/forbid-commands.ts')];
const PYTHON: Argv = ['python3', packageFile('examples/providers/forbid_commands.py')];
const spec = { config: { phrases: ['NOPE 你好'] } };

describe.each([
  ['TypeScript', TYPESCRIPT],
  ['Python', PYTHON],
])('the example in %s', (_language, argv) => {
  test('describes itself and checks its config', async () => {
    const { provider } = open(argv, { spec });
    expect(await provider.describe()).toMatchObject([{ name: 'check', effects: ['observe', 'block'] }]);
    expect(await provider.checkConfig()).toEqual([]);
    const wrong = open(argv, { spec: { config: { phrases: [1] } } });
    expect(await wrong.provider.checkConfig()).toMatchObject([{ code: 'config_refused' }]);
  });

  test('blocks, observes and lets pass', async () => {
    const { provider } = open(argv, { spec });
    const call = shellCall('echo NOPE 你好');
    expect(await provider.invoke(invocation(call))).toEqual([
      { type: 'block', reasonCode: 'forbidden_phrase', text: 'This project forbids "NOPE 你好".' },
    ]);
    expect(await provider.invoke(invocation(call, 'observe'))).toMatchObject([{ type: 'observe' }]);
    expect(await provider.invoke(invocation())).toEqual([]);
    await expect(provider.invoke({ ...invocation(), operation: 'constructor' })).rejects.toMatchObject({
      code: 'provider.unknown_operation',
    });
  });
});

test('Python computes the same digest for any payload', async () => {
  const sampling = { seed: 7, numRuns: 400 };
  const values = fc.sample(fc.jsonValue({ maxDepth: 4, stringUnit: 'binary' }), sampling) as Json[];
  const numbers = fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), sampling);
  const scales = Array.from({ length: 40 }, (_, power) => [1, -1.25, Math.PI].map((x) => x * 10 ** (power - 15)));
  const native = { values, numbers, scales, '\ud800': '\udc00', '😀': 1, '\uffff': 2 };
  expect(await open(PYTHON, { spec }).provider.invoke(invocation({ ...shellCall('ls'), native }))).toEqual([]);
});

test('the kit exits nonzero on input that is no request, without quoting it', async () => {
  const { status, stdout, stderr } = await run(TYPESCRIPT, { cwd: scratchFolder(), input: 'PRIVATE' });
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain('invalid_request');
  expect(stderr).not.toContain('PRIVATE');
});
