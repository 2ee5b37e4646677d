import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Server, ServerCredentials, type sendUnaryData } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';

/** An OTLP collector on loopback. It keeps each signal's bytes, in which protobuf leaves strings as they are. */
export async function startCollector(protocol: string) {
  const got: Record<string, string> = {};
  const keep = (signal: string, text: string) => (got[signal] = (got[signal] ?? '') + text);
  if (protocol === 'http') {
    const server = createServer(async (request, response) => {
      keep(request.url?.replace('/v1/', '') ?? '', `${await buffer(request)}${request.headers.authorization}`);
      response.end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return { got, endpoint: `127.0.0.1:${(server.address() as AddressInfo).port}` };
  }
  const server = new Server();
  const same = (bytes: Buffer) => bytes;
  for (const [signal, name] of Object.entries({ traces: 'Trace', metrics: 'Metrics', logs: 'Logs' })) {
    const path = `/opentelemetry.proto.collector.${name.toLowerCase()}.v1.${name}Service/Export`;
    const handle = ({ request }: { request: Buffer }, reply: sendUnaryData<Buffer>) => {
      keep(signal, request.toString());
      reply(null, Buffer.alloc(0));
    };
    server.register(path, handle, same, same, 'unary');
  }
  const port = await new Promise((bound) =>
    server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_failure, taken) => bound(taken)),
  );
  onTestFinished(() => server.forceShutdown());
  return { got, endpoint: `127.0.0.1:${port}` };
}
