import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../src/engine/json.ts';
import { EVENT_NAMES } from '../../src/engine/vocabulary.ts';
import { canonicalJson } from '../../src/providers/protocol/canonical.ts';
import { eventOf } from '../../src/providers/protocol/request.ts';
import { sceneOf, shellCall } from '../support/scene.ts';
import { afterCall, invocation, REVISION, scripted, toolCall } from './support.ts';

const nested = (levels: number): Json => (levels === 0 ? 1 : [nested(levels - 1)]);

describe('the canonical form', () => {
  test('gives the digest that serde_json gives', () => {
    const request = {
      request_id: 'r-7',
      api_version: 'aw-provider/v1alpha1',
      method: 'invoke',
      operation: 'check',
      budget_ms: 800,
      config_revision: REVISION,
      allowed_effects: ['observe', 'block'],
      config: { marker: 'NOPE' },
      event: {
        name: 'tool.before',
        agent: { adapter: 'openclaw', binding_id: 'helper', instance_id: null },
        session_id: 's1',
        tool: { name: 'bash', native_name: 'exec', call_id: 'c1', input: { command: 'echo NOPE 你好' }, result: null },
        native: {},
      },
    };
    expect(createHash('sha256').update(canonicalJson(request)).digest('hex')).toBe(
      'f491dfe29b5bf3e07ac9ee2b1030201988168ab5e1e3ea39398d27195c8df9e2',
    );
  });

  test.each([
    [0.00001, '0.00001'],
    [0.000001, '1e-6'],
    [-1.5e-7, '-1.5e-7'],
    [-0, '0'],
    [1e19, '10000000000000000000'],
    [1e20, '1e+20'],
    [-1e19, '-1e+19'],
    [1.5e300, '1.5e+300'],
    [2n ** 64n - 1n, '18446744073709551615'],
    [-(2n ** 63n), '-9223372036854775808'],
    ['\ud800\u007f\u2028\b', '"\ufffd\u007f\u2028\\b"'],
    [{ 9: 1, 10: 2, absent: undefined }, '{"10":2,"9":1}'],
    [{ '😀': 1, '\uffff': 2 }, '{"\uffff":2,"😀":1}'],
    [{ '\ud800': 1, '\ud801': 1 }, '{"\ufffd":1}'],
    [JSON.parse('{"__proto__":1}'), '{"__proto__":1}'],
  ])('spells case %#', (value, spelling) => {
    expect(canonicalJson([value])).toBe(`[${spelling}]`);
  });

  test('takes 32 levels and refuses 33', () => {
    expect(canonicalJson([nested(31)])).toHaveLength(65);
    expect(() => canonicalJson([nested(32)])).toThrow(expect.objectContaining({ code: 'request_too_deep' }));
  });
});

test("each event has the protocol's fields and no others", () => {
  const added: Record<string, string[]> = {
    'tool.before': ['tool'],
    'tool.after': ['tool'],
    'security.violation': ['tool'],
    'input.submit': ['input', 'turn_id'],
    'turn.stop': ['turn_id'],
  };
  for (const event of EVENT_NAMES) {
    const sent = JSON.parse(canonicalJson(eventOf({ ...shellCall('ls'), event, prompt: 'hello' }, sceneOf())));
    expect(Object.keys(sent)).toEqual(['agent', 'name', 'native', 'session_id', ...(added[event] ?? [])].sort());
  }
});

test('the three requests are exact', async () => {
  const { provider, requests } = scripted({}, { spec: { config: { 鍵: 0.5 }, timeoutMs: 20_000 } });
  await provider.describe().catch(() => {});
  await provider.checkConfig();
  const call = { ...toolCall({ portableName: undefined, callId: '' }), native: { cwd: '/x' } };
  await provider.invoke(invocation(call));

  const envelope = { api_version: 'aw-provider/v1alpha1', request_id: expect.stringMatching(/^[!-~]{1,128}$/) };
  expect(requests()).toEqual([
    { ...envelope, method: 'describe' },
    { ...envelope, method: 'validate_config', config: { 鍵: 0.5 } },
    {
      ...envelope,
      method: 'invoke',
      operation: 'check',
      config: { 鍵: 0.5 },
      config_revision: REVISION,
      budget_ms: 20_000,
      allowed_effects: ['observe', 'block'],
      input_digest: expect.stringMatching(/^sha256:[0-9a-f]{64}$/),
      event: {
        name: 'tool.before',
        agent: { adapter: 'claude', binding_id: 'claude', instance_id: null },
        session_id: 'session-1',
        native: { cwd: '/x' },
        tool: { name: 'Bash', native_name: 'Bash', call_id: null, input: { command: 'ls' }, result: null },
      },
    },
  ]);
});

test('only a step that may replace the result is sent its projection', async () => {
  const { provider, requests } = scripted();
  const call = afterCall('oops', { status: 'error' });
  await provider.invoke(invocation(call, 'observe'));
  await provider.invoke(invocation(call, 'replace_result'));
  expect(requests().map(({ event }) => event.tool.result_projection)).toEqual([
    undefined,
    { text: 'oops', status: 'error', content_origin: 'command_output', command: 'ls' },
  ]);
});

test('what the protocol cannot carry fails before any process starts', async () => {
  const { provider, started } = scripted();
  const failure = (value: Json) => provider.invoke(invocation(afterCall(value), 'replace_result'));
  await expect(failure('x'.repeat(600_000))).rejects.toMatchObject({ code: 'request_too_large' });
  await expect(failure('好'.repeat(200_000))).rejects.toMatchObject({ code: 'request_too_large' });
  await expect(failure({ output: 'x', more: nested(40) })).rejects.toMatchObject({ code: 'request_too_deep' });
  await expect(failure({ count: 1 })).rejects.toMatchObject({ code: 'unprojectable_result' });
  expect(started()).toEqual([]);

  const huge = scripted({}, { spec: { config: { id: 2n ** 64n } } });
  await expect(huge.provider.checkConfig()).rejects.toMatchObject({ code: 'request_integer' });
});
