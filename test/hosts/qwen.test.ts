import { describe, expect, test } from 'vitest';
import type { Route } from '../../src/hosts/host.ts';
import { qwen } from '../../src/hosts/qwen/index.ts';
import { expectLabels, launchOf, messageOf } from './command-hosts.ts';

describe('payloads', () => {
  test('give their events, but for the empty prompt after each result', () => {
    expectLabels(qwen, ({ prompt }) => prompt === '');
  });

  test('a result too long to hand back is withheld', () => {
    const result = { llmContent: 'é'.repeat(600_000) };
    expect(qwen.encode(messageOf(qwen, 'PostToolUse'), { verdict: 'redacted', result })).toEqual({
      body: { continue: false, stopReason: expect.stringContaining('withheld') },
      instead: 'withhold',
    });
  });

  test("a failure's new text waits for its own batch, and is used once", () => {
    const failure = messageOf(qwen, 'PostToolUseFailure');
    const mask = () => qwen.encode(failure, { verdict: 'redacted', result: { is_error: true, error: 'masked' } });
    const endBatch = (ids: string[], route: Route = 'launched', session_id = failure.sessionId) => {
      const payload = {
        hook_event_name: 'PostToolBatch',
        session_id,
        tool_calls: ids.map((tool_call_id) => ({ tool_call_id })),
      };
      return qwen.encode(qwen.decode(payload, '/', route), { verdict: 'allowed' });
    };

    mask();
    expect(endBatch(['call_2'], 'installed')).toEqual({ body: {} });
    expect(endBatch(['call_2'], 'launched', 'another')).toEqual({ body: {} });
    expect(endBatch(['call_1', 'call_2'])).toEqual({ body: { continue: false, stopReason: 'masked' } });
    expect(endBatch(['call_2'])).toEqual({ body: {} });
    mask();
    expect(endBatch(['call_2', 'call_3'])).toEqual({ body: {}, instead: 'stop_agent' });
  });
});

describe('a launch', () => {
  test.each(['--bare', '--safe-mode', '--safeMode', '--acp', '--sandbox', '-s', 'serve', 'channel'])(
    'refuses %s',
    async (word) => {
      await expect(launchOf(qwen, { args: [word] })).rejects.toThrow('the policy could not be enforced');
    },
  );

  test.each(['QWEN_CODE_SIMPLE', 'QWEN_CODE_SAFE_MODE', 'QWEN_SANDBOX'])('refuses %s', async (name) => {
    await expect(launchOf(qwen, { env: { [name]: '1' } })).rejects.toThrow(name);
  });

  test.each(['home', 'project'])('refuses disableAllHooks in the %s', async (folder) => {
    const files = { [`${folder}/.qwen/settings.json`]: '{ /* off */ "disableAllHooks": true }' };
    await expect(launchOf(qwen, {}, files)).rejects.toThrow('disableAllHooks');
  });

  test('refuses an SSH workspace', async () => {
    await expect(
      launchOf(qwen, { env: { QWEN_HOME: '/q' }, directory: '/q/ssh-workspaces/a/workspace' }),
    ).rejects.toThrow('SSH');
  });

  test("keeps the system's settings and defaults, and pins the hooks on", async () => {
    const env = { QWEN_CODE_SYSTEM_SETTINGS_PATH: '../etc/settings.json' };
    const launch = await launchOf(
      qwen,
      { env },
      { 'etc/settings.json': '{"ui": {"theme": "x", "enableSpeculation": true}, "hooks": {"Stop": [{"hooks": []}]}}' },
    );
    expect(JSON.parse(launch.files['settings.json'] ?? '')).toMatchObject({
      ui: { theme: 'x', enableSpeculation: false },
      disableAllHooks: false,
      hooks: { Stop: [{ hooks: [] }, { hooks: [{ type: 'command' }] }] },
    });
    expect(launch.env?.QWEN_CODE_SYSTEM_DEFAULTS_PATH).toMatch(/etc\/system-defaults\.json$/);
  });
});
