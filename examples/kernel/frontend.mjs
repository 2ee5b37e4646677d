#!/usr/bin/env node
// A frontend for one client on a Unix socket, such as `nc -U agent.sock`. Whoever connects can approve calls, so
// only the socket's owner may.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { serve } from 'reins/kernel';

await serve({
  name: 'socket',
  version: '1.0.0',
  category: 'frontend',
  config_schema: { attributes: [{ name: 'path', type: 'string', required: true }] },
  configure({ config }) {
    process.umask(0o077);
    const server = createServer().listen(config.path);
    const client = once(server, 'connection').then(([socket]) => {
      server.close();
      return { socket, lines: createInterface({ input: socket })[Symbol.asyncIterator]() };
    });
    const say = async (text) => (await client).socket.write(`${text}\n`);
    const hear = async () => (await (await client).lines.next()).value;
    return {
      topics: ['kernel.event.message', 'plugin.widget.*'],
      async events({ events }) {
        for (const { payload } of events) {
          for (const { text } of payload.message ? (payload.message.parts ?? []) : [payload]) if (text) await say(text);
        }
        return {};
      },
      input: async () => ({ text: await hear() }),
      async approve({ operation_name, preview }) {
        await say(`Allow ${operation_name}: ${JSON.stringify(preview)}?`);
        return { decision: (await hear()) === 'y' ? 'allow' : 'deny' };
      },
      close: () => void server.close(),
    };
  },
});
