// An MCP server with one tool, `echo`. It gives back its first argument or, asked to `fail`, its second as an error.
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { fail: { type: 'boolean' } } };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'demo', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'echo', description: 'Echoes.', inputSchema }] }),
  'tools/call': ({ arguments: { fail = false } }) => ({
    content: [{ type: 'text', text: process.argv[fail ? 3 : 2] }],
    isError: fail,
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.(params) ?? {} }));
}
