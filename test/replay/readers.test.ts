import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from '../../src/transcripts/lines.ts';
import { TranscriptReader } from '../../src/transcripts/read.ts';
import { Repeats } from '../../src/transcripts/repeats.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { lines } from './records.ts';

async function read(content: string | Uint8Array, name = 'rollout.jsonl') {
  const reader = new TranscriptReader();
  const calls = [];
  for await (const call of reader.callsIn(join(scratchFolder({ [name]: content }), name))) calls.push(call);
  return { reader, calls, uses: calls.map(({ tool, input, cwd }) => [tool, input, cwd]) };
}

const header = { type: 'session_meta', payload: { id: 'thread', cwd: '/work' } };
const item = (payload: object) => ({ type: 'response_item', payload: { call_id: 'call_1', ...payload } });
const functionCall = (name: string, input: object, rest: object = {}) => ({
  type: 'function_call',
  name,
  arguments: JSON.stringify(input),
  ...rest,
});
const PATCH = '*** Begin Patch\n*** Delete File: a\n*** End Patch';

test.each([
  [functionCall('exec_command', { cmd: 'ls', workdir: 'sub' }), 'Bash', 'ls', '/work/sub'],
  [functionCall('shell_command', { command: 'ls | wc' }), 'Bash', 'ls | wc', '/work'],
  [functionCall('shell', { command: ['/bin/zsh', '-lc', 'a && b'], workdir: '/else' }), 'Bash', 'a && b', '/else'],
  [functionCall('container.exec', { command: ['echo', 'a; b', '$HOME'] }), 'Bash', "echo 'a; b' '$HOME'", '/work'],
  [functionCall('shell', { command: ['apply_patch', PATCH] }), 'apply_patch', PATCH, '/work'],
  [functionCall('apply_patch', { input: PATCH }), 'apply_patch', PATCH, '/work'],
  [{ type: 'custom_tool_call', name: 'apply_patch', input: PATCH }, 'apply_patch', PATCH, '/work'],
  [{ type: 'local_shell_call', action: { command: ['ls'], working_directory: '/else' } }, 'Bash', 'ls', '/else'],
])("Codex's %j is read as its hook would see it", async (payload, tool, command, cwd) => {
  expect((await read(lines(header, item(payload)))).uses).toEqual([[tool, { command }, cwd]]);
});

test("Codex's later turns keep their own directory, and an MCP tool its server", async () => {
  const turn = { type: 'turn_context', payload: { cwd: '/moved' } };
  const parent = { type: 'session_meta', payload: { id: 'parent', cwd: '/work' } };
  const broken = item({ type: 'function_call', name: 'shell', arguments: '{"command":' });
  const mcp = item(functionCall('query', {}, { namespace: 'mcp__db' }));
  const { calls, reader } = await read(lines(header, parent, turn, broken, mcp));
  expect(calls).toMatchObject([{ tool: 'mcp__db__query', sessionId: 'thread', directory: '/work', cwd: '/moved' }]);
  expect(reader.unreadableLines).toBe(1);
});

test("Codex's earliest files, with bare items, are read too", async () => {
  const told = [{ type: 'input_text', text: '<environment_context>\n  <cwd>/early</cwd>\n</environment_context>' }];
  const records = [
    { id: 'thread', timestamp: '2025-08-01T00:00:00Z', instructions: null },
    { record_type: 'state' },
    { type: 'message', role: 'user', content: told },
    functionCall('shell', { command: ['bash', '-lc', 'ls'] }),
  ];
  expect((await read(lines(...records))).calls).toMatchObject([{ sessionId: 'thread', cwd: '/early', line: 4 }]);
});

test('a transcript packed with zstd is read, and one that is cut off is named', async () => {
  const packed = Buffer.from(
    'KLUv/QRoxQMA8sgZEZB9HDuyQZRfnPl/P6IoDusSYG/fTqhzMpygd5xoH04r/GfVNB4cQfNePOU8fh/+z0AP7pw59UCb3ldWnsIo6U+wt7cZr/Dh6B4PjszPVX04Yq6HIxNdNtKDm/qvwMgoferDX+bqOgQAZghatAiI4A8MRTgDxxFryA==',
    'base64',
  );
  expect((await read(packed, 'rollout.jsonl.zst')).uses).toEqual([['Bash', { command: 'ls' }, '/work']]);
  expect((await read(packed.subarray(0, -20), 'rollout.jsonl.zst')).reader.unreadableFiles).toHaveLength(1);
});

test('lines come back whole, wherever the reads end', async () => {
  const folder = scratchFolder();
  const line = fc
    .tuple(fc.constantFrom('a', 'é', '😀', '\r', '\u2028'), fc.nat(40_000))
    .map(([text, times]) => text.repeat(times));
  const property = fc.asyncProperty(fc.array(line, { maxLength: 6 }), async (written) => {
    writeFiles(folder, { file: written.map((text) => `${text}\n`).join('') });
    const found = [];
    for await (const batch of linesOf(join(folder, 'file'), () => {})) found.push(...batch);
    expect(found).toEqual(written);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('each of 100,000 calls is new once, and known after that', () => {
  const repeats = new Repeats();
  const known = () => Array.from({ length: 100_000 }, (_, at) => repeats.meet(`call ${at}`)).filter(Boolean).length;
  expect([known(), known()]).toEqual([0, 100_000]);
});
