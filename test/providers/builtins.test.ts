import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../src/engine/json.ts';
import type { Argv } from '../../src/engine/plan.ts';
import type { Invocation } from '../../src/engine/provider.ts';
import type { EffectName } from '../../src/engine/vocabulary.ts';
import { fitEffects } from '../../src/providers/inprocess/effects.ts';
import { loadMaskKey } from '../../src/providers/redact/key.ts';
import { GITHUB_TOKEN, redactorOf } from '../redact/support.ts';
import { REINS, reins } from '../support/command.ts';
import { shellCall } from '../support/scene.ts';
import { scratchFolder } from '../support/scratch.ts';
import { afterCall, invocation, open, toolCall } from './support.ts';

const inProcess = (name: string): Argv => ['reins', 'provider', name];
const onStdio = (name: string): Argv => [...REINS, 'provider', name];
const MASK = redactorOf().mask(GITHUB_TOKEN);
const PADDING = 'ordinary words\n'.repeat(70_000);

function masking(value: Json, allowed: EffectName = 'replace_result'): Invocation {
  return { ...invocation(afterCall(value), allowed), operation: 'mask' };
}

describe('in-process', () => {
  test.each([
    ['a small result', ''],
    ['a large one, in a worker', PADDING],
  ])('masks %s, whatever max_output_bytes says', async (_name, padding) => {
    const { provider } = open(inProcess('redact'), { spec: { maxOutputBytes: 1 } });
    expect(await provider.invoke(masking({ stdout: padding + GITHUB_TOKEN }))).toEqual([
      { type: 'replace_result', reasonCode: 'redact.masked', value: { stdout: padding + MASK } },
    ]);
    expect(await provider.invoke(masking(padding))).toEqual([]);
    expect(await provider.invoke(masking(padding + GITHUB_TOKEN, 'observe'))).toEqual([
      { type: 'observe', reasonCode: 'redact.masked' },
    ]);
  });

  test('judges a long command as it does a short one', async () => {
    const { provider } = open(inProcess('guard'));
    const verdict = await provider.invoke(invocation(shellCall('git reset --hard')));
    expect(verdict).toMatchObject([{ type: 'block' }]);
    expect(await provider.invoke(invocation(shellCall(`${'echo ok\n'.repeat(2500)}git reset --hard`)))).toEqual(
      verdict,
    );
  });

  test('large calls that run out of time fail, and hold up no others', async () => {
    const { provider } = open(inProcess('redact'));
    const slow = masking('redis://a:@ '.repeat(1_000_000));
    const late = Array.from({ length: 6 }, () => provider.invoke({ ...slow, budgetMs: 5 }).catch(({ code }) => code));
    const others = Array.from({ length: 6 }, () => provider.invoke(masking(PADDING + GITHUB_TOKEN, 'observe')));
    expect(await Promise.all(late)).toEqual(Array(6).fill('deadline_exceeded'));
    expect((await Promise.all(others)).flat()).toHaveLength(6);
  });

  test('a throw becomes a failure that quotes nothing', async () => {
    const deep = JSON.parse(`${'['.repeat(100_000)}"PRIVATE"${']'.repeat(100_000)}`);
    await expect(open(inProcess('redact')).provider.invoke(masking(deep))).rejects.toMatchObject({
      name: 'ProviderFailure',
      message: 'failed with an unexpected RangeError',
    });
  });

  test('a wrong config and an unknown name are refused', async () => {
    const { provider } = open(inProcess('redact'), { spec: { config: { public_variables: 1 } } });
    expect(await provider.checkConfig()).toMatchObject([{ code: 'wrong_type', path: ['public_variables'] }]);
    await expect(open(inProcess('nothing')).provider.describe()).rejects.toMatchObject({ code: 'unknown_builtin' });
  });

  test('an observation is left out when the step does not observe', () => {
    expect(fitEffects([{ type: 'observe' }, { type: 'block' }], ['block'])).toEqual([{ type: 'block' }]);
  });
});

describe('reins provider', () => {
  test('serves redact, with the key in the state folder', async () => {
    const { provider, folder } = open(onStdio('redact'));
    expect((await provider.describe()).map(({ name }) => name)).toEqual(['mask', 'protect']);
    expect(await provider.checkConfig()).toEqual([]);

    const effects = await provider.invoke(masking({ stdout: GITHUB_TOKEN, stderr: '' }));
    const mask = redactorOf({ maskKey: loadMaskKey(join(folder, '.local/state/reins')) }).mask(GITHUB_TOKEN);
    expect(effects).toMatchObject([{ type: 'replace_result', value: { stdout: mask, stderr: '' } }]);
    expect(await provider.invoke({ ...invocation(shellCall(`echo ${mask}`)), operation: 'protect' })).toMatchObject([
      { type: 'block', reasonCode: 'redact.mask_written' },
    ]);
  });

  test('serves guard, which reads the usual input fields and passes no input that it cannot read', async () => {
    const { provider } = open(onStdio('guard'));
    const read = (input: Json) => provider.invoke(invocation(toolCall({ portableName: 'file_read', input })));
    expect(await provider.invoke(invocation(shellCall('git reset --hard')))).toMatchObject([{ type: 'block' }]);
    expect(await read({ file_path: '.env' })).toMatchObject([{ type: 'block' }]);
    expect(await read({ path: 'README.md' })).toEqual([]);
    await expect(read({ where: '.env' })).rejects.toMatchObject({ code: 'provider.unknown_input' });
  });

  test('refuses a wrong config, name or input', async () => {
    const { provider } = open(onStdio('redact'), { spec: { config: { unknown: 1 } } });
    expect(await provider.checkConfig()).toMatchObject([{ code: 'config_refused' }]);
    const cwd = scratchFolder();
    expect(await reins(['provider', 'redcat'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/redact/),
    });
    expect(await reins(['provider', 'redact'], { cwd, input: '{' })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/must be one aw-provider/),
    });
  });
});
