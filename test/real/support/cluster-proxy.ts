// Stands between a control plane and the real API server, to count its calls and to make the faults of a network.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import type { Cluster } from './cluster.ts';

export async function startProxy(cluster: Cluster) {
  const cert = readFileSync(cluster.caFile);
  const key = readFileSync(cluster.caFile.replace(/crt$/, 'key'));
  const watches = new Set<ServerResponse>();
  const calls: { at: number; method?: string; url: string }[] = [];
  /** `throttled` calls are refused with `status` and any `retryAfter`. With `isDeaf`, a watch passes on no event. */
  const faults = { throttled: 0, status: 429, retryAfter: 1, isDeaf: false };
  const server = createServer({ cert, key }, (asked, answer) => {
    const { method, url = '', headers } = asked;
    const isWatch = url.includes('watch=true');
    calls.push({ at: Date.now(), method, url });
    if (!isWatch && faults.throttled-- > 0)
      return answer.writeHead(faults.status, faults.retryAfter ? { 'retry-after': `${faults.retryAfter}` } : {}).end();
    const options = { host: '127.0.0.1', servername: 'kubernetes', port: cluster.port, ca: cert };
    const passed = request({ ...options, method, path: url, headers }, (reply) => {
      answer.writeHead(reply.statusCode ?? 500, reply.headers).flushHeaders();
      if (!isWatch) return pipeline(reply, answer, () => {});
      watches.add(answer);
      answer.on('close', () => watches.delete(answer) && reply.destroy());
      reply.on('data', (events) => faults.isDeaf || answer.writableEnded || answer.write(events));
      reply.on('error', () => {}).on('end', () => answer.end());
    });
    pipeline(asked, passed, () => {});
    passed.on('error', () => answer.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    ...{ url: `https://127.0.0.1:${port}`, calls, faults },
    openWatches: () => watches.size,
    /** Ends each watch, as the server does: in the usual way, or with a last event. */
    endWatches(last?: object): void {
      for (const watch of watches) watch.end(last && `${JSON.stringify(last)}\n`);
    },
    cut: () => server.close().closeAllConnections(),
    mend: () => once(server.listen(port, '127.0.0.1'), 'listening'),
  };
}
