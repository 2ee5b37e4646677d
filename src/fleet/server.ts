import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { createApp } from './api/app.ts';
import { findKey, storeKey } from './api/keys.ts';
import type { Plane } from './plane.ts';
import type { Timing } from './reconcile/pass.ts';
import { Reconciler, USUAL_TIMING } from './reconcile/reconciler.ts';
import { ROOT, RUNNING } from './store/records.ts';
import { type Change, Store } from './store/store.ts';
import { Vault } from './store/vault.ts';

export interface ServerOptions extends Pick<Plane, 'installation' | 'driver'>, Partial<Pick<Plane, 'report'>> {
  /** A PostgreSQL URL, or the path of a SQLite file. */
  readonly database: string;
  /** 32 bytes, which encrypt the Secrets. */
  readonly secretKey: Buffer;
  /** A key that may do everything. One that the store has revoked stays revoked. */
  readonly apiKey?: string;
  /** Asked for a key, to be kept for its owner, if there is no `apiKey` and the store has none. */
  readonly makeFirstKey?: () => string;
  /** Puts a face, such as the console, before the API. */
  readonly front?: (api: ReturnType<typeof createApp>, store: Store) => Pick<ReturnType<typeof createApp>, 'fetch'>;
  readonly host?: string;
  readonly port: number;
  readonly timing?: Partial<Timing>;
}

export interface Server {
  readonly url: string;
  readonly store: Store;
  /** The Agents keep running. */
  close(): Promise<void>;
}

/** Only the stack: a database's error can hold a row in its other fields. */
export const printFailure = (failure: unknown) =>
  console.error(failure instanceof Error ? failure.stack : 'Unknown failure.');

/** Starts one replica: the API and a reconciler. Throws a Refusal if it cannot. */
export async function startServer(options: ServerOptions): Promise<Server> {
  const { installation, driver, report = printFailure, host = '127.0.0.1' } = options;
  const store = await Store.open(options.database);
  const plane: Plane = { store, vault: new Vault(options.secretKey), installation, driver, report };
  let reconciler: Reconciler | undefined;
  const app = createApp(plane, () => reconciler?.wake());
  const http = createServer(getRequestListener((options.front?.(app, store) ?? app).fetch));
  try {
    await store.change(async (db) => {
      await checkSameInstallation(db, plane);
      await addFirstKey(db, options);
      // While no control plane ran, a Compute may have lost any of them without a trace.
      for (const { id } of await db.linked('agent', RUNNING)) await db.work.request('agent', id);
    });
    await once(http.listen(options.port, host), 'listening').catch(({ code }) => {
      const remedy = 'Give another --port or --host.';
      throw new Refusal(error('cannot_listen', `The control plane cannot listen there (${code}).`, { remedy }));
    });
  } catch (failure) {
    await store.close();
    throw failure;
  }
  reconciler = new Reconciler(plane, { ...USUAL_TIMING, ...options.timing });
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(http.address() as AddressInfo).port}`,
    store,
    async close() {
      const closed = once(http.close(), 'close');
      await reconciler.close();
      http.closeAllConnections();
      await closed;
      await store.close();
    },
  };
}

async function checkSameInstallation(db: Change, { vault, driver }: Plane): Promise<void> {
  if (!(await db.pin('secret key', vault.fingerprint))) {
    const remedy = 'Put its secret.key file in the data folder, or its content in REINS_SECRET_KEY.';
    throw new Refusal(error('wrong_secret_key', "This database's Secrets are under another key.", { remedy }));
  }
  if (!(await db.pin('site', driver.site))) {
    const remedy = 'Every replica needs the same Installation and, with the local Compute, one machine and one --data.';
    throw new Refusal(error('wrong_site', "This database's Agents run somewhere else.", { remedy }));
  }
}

async function addFirstKey(db: Change, { apiKey, makeFirstKey }: ServerOptions): Promise<void> {
  const hasKeys = (await db.list('key', ROOT, { limit: 1 })).length > 0;
  const token = apiKey ?? (hasKeys ? undefined : makeFirstKey?.());
  if (!token || (await findKey(db, token))) return;
  const { id: target } = await storeKey(db, token, { name: apiKey ? 'REINS_API_KEY' : 'first', access: 'write' });
  await db.audit({ actor: 'start', namespaceId: null, action: 'key.create', target, outcome: 'ok', requestId: null });
}
