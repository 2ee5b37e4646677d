import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Environment } from '../../src/engine/call.ts';
import type { JsonObject } from '../../src/engine/json.ts';
import { opencode } from '../../src/hosts/opencode/index.ts';
import { LOCK } from '../../src/hosts/opencode/lock.ts';
import { jsonLines } from '../support/workspace.ts';

const captured = jsonLines<{ model_labelled: { event: string; selector?: string }; payload: JsonObject }>(
  readFileSync(new URL('payloads/opencode.jsonl', import.meta.url), 'utf8'),
);
const decode = (payload: JsonObject) => opencode.decode(payload, '/start', 'launched').call;

const prepare = async (line: string, env: Environment = {}) =>
  opencode.prepareLaunch({
    argv: ['opencode'],
    args: line.split(' '),
    directory: '/start',
    projectRoot: '/start',
    env,
    folder: '/door',
    relay: { closed: '', open: '' },
    events: new Set(),
    interactive: false,
  });

test('each captured payload gives its event and its selector', () => {
  for (const { model_labelled, payload } of captured) {
    const call = decode(payload);
    const selector = call?.event.startsWith('tool.') ? call.tool?.portableName : undefined;
    expect({ event: call?.event, selector }).toEqual(model_labelled);
  }
});

test("a subagent's session gives only the subagent events", () => {
  const events = ['session.created', 'chat.message', 'session.idle'].map(
    (hook) => decode({ hook, subagent: true })?.event,
  );
  expect(events).toEqual([undefined, 'subagent.start', 'subagent.stop']);
});

test.each([
  ['bash', { command: 'ls', workdir: 'src' }, { command: 'ls', workdir: 'src' }],
  ['grep', { pattern: 'KEY', include: '.env' }, { files: [{ access: 'search', path: '.', glob: '.env' }] }],
  ['apply_patch', { patchText: '*** Add File: a' }, { files: [{ access: 'write', path: 'a' }] }],
])('%s %j is read as opencode reads it', (name, input, intent) => {
  expect(opencode.tools.interpret(name, input)).toEqual(intent);
});

test.each([
  ['run --pure hello', {}],
  ['run --attach=http://localhost:4096 hello', {}],
  ['attach http://localhost:4096', {}],
  ['--print-logs serve', {}],
  ['--port 4096', {}],
  ['run hello', { OPENCODE_PURE: '1' }],
])('`%s` with %j is refused', async (line, env) => {
  await expect(prepare(line, env)).rejects.toMatchObject({ diagnostics: [{ code: 'hooks_would_be_off' }] });
});

test('a message may hold any word', async () => {
  expect(await prepare('run attach serve')).toMatchObject({ proofWithinMs: expect.any(Number) });
});

test("the user's own inline config stays, before the plugin and the lock", async () => {
  const { env } = await prepare('run', {
    OPENCODE_CONFIG_CONTENT: '{"plugin": ["own"], "permission": "ask", /* mine */ "model": "m"}',
  });
  const { plugin, permission, model } = JSON.parse(env?.OPENCODE_CONFIG_CONTENT ?? '');
  expect([plugin, model]).toEqual([['own', 'file:///door/loader.js'], 'm']);
  expect(Object.entries(permission)).toEqual([
    ['*', 'ask'],
    [LOCK, 'deny'],
  ]);
});
