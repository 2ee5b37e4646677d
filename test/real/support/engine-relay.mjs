// Runs in an engine's namespaces, which end with it. A listening socket that is handed across the channel stays in the
// network namespace that made it, so each side can answer the other's connections.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const HALF_OPEN = { allowHalfOpen: true };

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, host, port }, outer) => {
  if (outer) {
    outer.on('connection', (socket) => {
      Object.assign(socket, HALF_OPEN);
      pipeline(socket, connect({ host, port, ...HALF_OPEN }), socket, () => {});
    });
    return process.send({ id });
  }
  const inner = createServer().listen(port, host);
  await once(inner, 'listening');
  process.send({ id }, inner, () => inner.close());
});
process.send({ id: 0 });
