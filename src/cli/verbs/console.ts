import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { LiveRecord } from '../../console/activity/live-record.ts';
import { createConsole } from '../../console/app.ts';
import { localSite } from '../../console/local-site.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { type ConfigOption, daemonPlace, type JsonOption } from '../context.ts';

const KEEP_UP_MS = 30_000;

/** Serves until it is stopped. The token lives only in this process, and in the fragment, which no request carries. */
export async function serveConsole({
  port,
  config,
  json,
}: ConfigOption & JsonOption & { port: number }): Promise<number> {
  const { stateDir } = await daemonPlace({ config });
  const token = randomBytes(24).toString('base64url');
  const record = new LiveRecord(stateDir);
  const app = createConsole(localSite({ token, config, stateDir, record }), {});
  const server = createServer(getRequestListener(app.fetch));
  const stopped = Promise.race(['SIGTERM', 'SIGINT', 'SIGHUP'].map((signal) => once(process, signal)));
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(({ code }) => {
    const remedy = 'Give another --port, or none to take any that is free.';
    throw new Refusal(error('cannot_listen', `The console cannot listen there (${code}).`, { remedy }));
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/#token=${token}`;
  console.log(json ? JSON.stringify({ url, token }) : `The console is at ${url}\nPress Ctrl+C to stop it.`);
  // So that a page opened after days has little to wait for. A store that cannot be read is reported there.
  const keepUp = () => record.read().catch(() => {});
  const timer = setInterval(keepUp, KEEP_UP_MS);
  keepUp();

  await stopped;
  server.close().closeAllConnections();
  clearInterval(timer);
  record.close();
  return 0;
}
