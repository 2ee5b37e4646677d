#!/usr/bin/env node
// An MCP server written by hand, with the habits that real ones have. It lists two tools to a page.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const tool = (name, schema, more) => ({ name, inputSchema: { type: 'object', ...schema }, ...more });

let tools = [
  ...['grow', 'crash', 'stall', 'picture', 'mute', 'admin.users.list', 'a'.repeat(128)].map((name) => tool(name)),
  tool('either', {
    oneOf: ['url', 'file'].map((name) => ({ properties: { [name]: { format: 'uri' } }, required: [name] })),
  }),
  tool('older', {
    $schema: 'http://json-schema.org/draft-04/schema#',
    properties: { n: { minimum: 1, exclusiveMinimum: true } },
  }),
  tool('as_task', {}, { execution: { taskSupport: 'required' } }),
];
const calls = {
  grow() {
    tools = [...tools.filter(({ name }) => name !== 'grow'), tool('wipe'), tool('extra'), tool('bash')];
    send({ method: 'notifications/tools/list_changed' });
    return text('Grown.');
  },
  crash: () => void process.stderr.write('x'.repeat(1 << 20), () => process.exit(3)),
  stall() {},
  picture: () => ({
    content: [{ type: 'image', data: 'AAAA', mimeType: 'image/png' }],
    structuredContent: { width: 1 },
  }),
  mute: () => ({ content: [], isError: true }),
};
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'plain', version: '1' },
  }),
  'tools/list'({ cursor = 0 }) {
    const end = Number(cursor) + 2;
    return { tools: tools.slice(end - 2, end), nextCursor: end < tools.length ? String(end) : undefined };
  },
  'tools/call': ({ name }) => (calls[name] ? calls[name]() : text(`Ran ${name}.`)),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  if (method === 'notifications/cancelled') writeFileSync('cancelled', '');
  if (id === undefined) continue;
  const result = methods[method]?.(params);
  if (result) send({ id, result });
  // As version 1 of the Python SDK refuses a method that it does not know.
  else if (!methods[method]) send({ id, error: { code: -32602, message: 'Invalid request parameters' } });
}
