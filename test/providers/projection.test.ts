import { expect, test } from 'vitest';
import type { ToolResult } from '../../src/engine/call.ts';
import type { Json } from '../../src/engine/json.ts';
import { project } from '../../src/providers/protocol/projection.ts';
import { afterCall } from './support.ts';

const block = (text: string) => ({ type: 'text', text });
const IMAGE = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
const projected = (value: Json, changes?: Partial<ToolResult>) => project(afterCall(value, changes).tool);

test.each<[string, (text: string) => Json]>([
  ['a string', (text) => text],
  ['a list of one block', (text) => [block(text)]],
  ['an MCP result', (text) => ({ content: [block(text)], isError: false })],
  ['a command', (text) => ({ stdout: text, stderr: '', interrupted: false })],
  ['a file', (text) => ({ type: 'text', file: { filePath: '/a', content: text, numLines: 1 } })],
  ['a failure', (text) => ({ is_error: true, error: text, is_interrupt: false })],
  ['llmContent', (text) => ({ llmContent: [{ text }], returnDisplay: text })],
  ['output', (text) => ({ title: 'echo', output: text, metadata: { output: text, exit: 0 } })],
  ['details', (text) => ({ content: [block(text)], details: { status: 'completed', aggregated: text } })],
])('%s keeps its shape', (_name, shape) => {
  for (const text of ['hello\n', 'text', 'completed']) {
    const { projection, replace } = projected(shape(text));
    expect(projection.text).toBe(text);
    expect(replace('$& new')).toEqual(shape('$& new'));
  }
});

test('several texts are joined, and the replacement goes in the first', () => {
  const value = { a: '', b: ['one'], c: 'two', again: 'two' };
  const { projection, replace } = projected(value, { textPaths: [['a'], ['b', 0], ['c'], ['missing']] });
  expect(projection.text).toBe('one\ntwo');
  expect(replace('new')).toEqual({ a: 'new', b: [''], c: '', again: 'new' });
});

test('a partial or quoted copy of the text is replaced too', () => {
  const text = 'the whole output\n\n(Command exited with code 3)';
  const details = { aggregated: 'the whole output', note: `Got: ${text}.`, cwd: 'the' };
  expect(projected({ content: [block(text)], details }).replace('new')).toEqual({
    content: [block('new')],
    details: { aggregated: 'new', note: 'Got: new.', cwd: 'the' },
  });
});

test.each<Json>([
  null,
  { files: ['a'] },
  { content: [IMAGE] },
  { content: [block('a'), block('b')], output: 'a' },
  { stdout: 'AAAA', isImage: true },
])('%j has no sole text, so only its rendering can be projected', (value) => {
  expect(() => projected(value)).toThrow(expect.objectContaining({ code: 'unprojectable_result' }));
  const { projection, replace } = projected(value, { rendered: 'as read' });
  expect([projection.text, replace('new')]).toEqual(['as read', 'new']);
});
