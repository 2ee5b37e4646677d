import { describe, expect, test } from 'vitest';
import { afterCall, invocation, scripted, toolCall } from './support.ts';

const HEAD = '{"api_version":"aw-provider/v1alpha1","request_id":"$ID","status":"ok","input_digest":"$DIGEST"';
const effects = (...list: object[]) => ({ reply: { effects: list } });
const rewrite = (value: string) => ({
  raw: `${HEAD},"effects":[{"type":"replace_input","input":{"command":${value}}}]}`,
});
const inLists = (levels: number) => `${'['.repeat(levels)}1${']'.repeat(levels)}`;
const anyBefore = invocation(undefined, 'observe', 'block', 'replace_input');

describe('invoke', () => {
  test('gives the effects in order', async () => {
    const { provider } = scripted(effects({ type: 'observe' }, { type: 'block', reason_code: 'no', text: 'Because.' }));
    expect(await provider.invoke(anyBefore)).toEqual([
      { type: 'observe' },
      { type: 'block', reasonCode: 'no', text: 'Because.' },
    ]);
  });

  test.each([inLists(28), '18446744073709551615', '1e30', '"\\ud83d\\ude00"'])(
    'accepts the value %s',
    async (value) => {
      const [effect] = await scripted(rewrite(value)).provider.invoke(anyBefore);
      expect(effect).toEqual({ type: 'replace_input', input: { command: JSON.parse(value) } });
    },
  );

  test('puts a replaced text back into the result', async () => {
    const { provider } = scripted(effects({ type: 'replace_result', text: 'short' }));
    const call = afterCall({ stdout: 'long', stderr: 'noise', interrupted: false });
    expect(await provider.invoke(invocation(call, 'replace_result'))).toEqual([
      { type: 'replace_result', value: { stdout: 'short', stderr: '', interrupted: false } },
    ]);
  });

  test.each<[string, object, RegExp]>([
    ['garbage', { raw: 'PRINTED' }, /not one JSON value/],
    ['a second value', { raw: `${HEAD},"effects":[]}{}` }, /not one JSON value/],
    ['a comment', { raw: `${HEAD},"effects":[]/**/}` }, /not one JSON value/],
    ['a byte order mark', { raw: `\ufeff${HEAD},"effects":[]}` }, /not one JSON value/],
    ['bytes that are not UTF-8', rewrite('"\udcff"'), /UTF-8/],
    ['a list', { raw: '[]' }, /request_id/],
    ['a repeated key', { raw: `${HEAD},"effects":[{"type":"block"}],"\\u0065ffects":[]}` }, /same key twice/],
    ['33 levels', rewrite(inLists(29)), /nested/],
    ['20,000 levels', rewrite(inLists(20_000)), /nested/],
    ['an integer beyond 64 bits', rewrite('18446744073709551616'), /out of range/],
    ['an infinite number', rewrite('1e999'), /out of range/],
    ['a lone surrogate', rewrite('"\\ud800"'), /surrogate/],
    ['another id', { reply: { request_id: 'PRINTED' } }, /request_id/],
    ['another digest', { reply: { input_digest: 'PRINTED' } }, /input_digest/],
    ['no digest', { reply: { input_digest: null } }, /input_digest/],
    ['another version', { reply: { api_version: 'PRINTED' } }, /api_version/],
    ['no effects', { reply: { effects: null } }, /at effects/],
    ['an unknown field', { reply: { PRINTED: 1 } }, /unknown field/],
    ['an unknown field in an effect', effects({ type: 'observe', text: 'PRINTED' }), /unknown field at effects\[0\]/],
    ['an unknown effect', effects({ type: 'PRINTED' }), /effects\[0\]\.type/],
    ['a reason code with a newline', effects({ type: 'block', reason_code: 'PRINTED\n' }), /reason_code/],
    ['an empty reason', effects({ type: 'block', text: '' }), /text/],
    ['65 effects', effects(...Array(65).fill({ type: 'observe' })), /more than 64/],
    ['an error with more fields', { reply: { status: 'error', error_code: 'no' } }, /unknown field/],
    ['a rewrite that drops a key', effects({ type: 'replace_input', input: { other: 1 } }), /drops/],
    ['a rewrite in company', effects({ type: 'replace_input', input: { command: '' } }, { type: 'observe' }), /beside/],
  ])('refuses %s', async (_name, script, cause) => {
    const failure = await scripted(script)
      .provider.invoke(anyBefore)
      .catch((thrown) => thrown);
    expect(failure).toMatchObject({ name: 'ProviderFailure', code: 'protocol', message: expect.stringMatching(cause) });
    expect(failure.message).not.toContain('PRINTED');
  });

  test('refuses a rewrite of an input that is not an object', async () => {
    const { provider } = scripted(effects({ type: 'replace_input', input: {} }));
    const asked = provider.invoke(invocation(toolCall({ input: 'text' }), 'replace_input'));
    await expect(asked).rejects.toMatchObject({ code: 'protocol' });
  });

  test('refuses two replacements of the result', async () => {
    const { provider } = scripted(
      effects({ type: 'replace_result', text: 'a' }, { type: 'replace_result', text: 'b' }),
    );
    await expect(provider.invoke(invocation(afterCall('x'), 'replace_result'))).rejects.toThrow(/more than once/);
  });

  test.each(['observe', 'ask'])('refuses %s from a step that only blocks', async (type) => {
    const { provider } = scripted(effects({ type: 'block' }, { type }));
    await expect(provider.invoke(invocation(undefined, 'block'))).rejects.toMatchObject({ code: 'effect_not_allowed' });
  });

  test("carries an error reply's code", async () => {
    const { provider } = scripted({
      reply: { status: 'error', error_code: 'busy', input_digest: null, effects: null },
    });
    await expect(provider.invoke(anyBefore)).rejects.toMatchObject({ code: 'provider.busy' });
  });
});

describe('describe', () => {
  const operation = { name: 'check', events: ['tool.before'], effects: ['block', 'ask'] };

  test('gives the operations, with their limits on adapters', async () => {
    const limits = { 'tool.before': ['qoder', 'pi'] };
    const { provider } = scripted({ reply: { operations: [{ ...operation, event_adapters: limits }] } });
    expect(await provider.describe()).toEqual([{ ...operation, eventAdapters: limits }]);
  });

  test.each([
    [[]],
    [[operation, operation]],
    [[{ ...operation, events: [] }]],
    [[{ ...operation, events: ['tool.during'] }]],
    [[{ ...operation, effects: ['block', 'block'] }]],
    [[{ ...operation, event_adapters: { 'tool.during': ['qoder'] } }]],
    [[{ ...operation, needsBefore: 'other' }]],
  ])('refuses %j', async (operations) => {
    await expect(scripted({ reply: { operations } }).provider.describe()).rejects.toMatchObject({ code: 'protocol' });
  });
});

test('a refused config is a diagnostic, and a broken reply a failure', async () => {
  const refusing = scripted({ reply: { status: 'error', error_code: 'bad_marker' } });
  expect(await refusing.provider.checkConfig()).toMatchObject([
    { severity: 'error', code: 'config_refused', message: expect.stringContaining('bad_marker') },
  ]);
  await expect(scripted(effects()).provider.checkConfig()).rejects.toMatchObject({ code: 'protocol' });
});
