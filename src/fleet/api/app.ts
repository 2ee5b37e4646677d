// The way of every request: key, permission, shape, handler, audit, view.
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import { asObject, asText } from '../../engine/json.ts';
import { ComputeFailure, ComputeOutage } from '../compute/driver.ts';
import type { Plane } from '../plane.ts';
import { newId, type Stored } from '../store/records.ts';
import type { Change } from '../store/store.ts';
import { Access, confirmAccess } from './access.ts';
import { readBody } from './body.ts';
import { ApiFailure, checked } from './failure.ts';
import { metricsOf } from './metrics.ts';
import { addressOf, type Call, Listing, queryOf, type Route, statusOf } from './route.ts';
import { openApiDocument, ROUTES } from './routes.ts';

type Env = { Bindings: HttpBindings };
type Caller = Pick<Call<Change, unknown, unknown>, 'key' | 'requestId'>;

const ID = /^[a-z]{2,3}_[0-9a-f-]{36}$/;
/** Callers without a key must not be able to fill the disk. */
const MOST_ANONYMOUS_ROWS_A_MINUTE = 60;
const NO_BODY = z.strictObject({});

class DryRun extends Error {
  data: unknown;
}

/** `changed` is called after each stored change. */
export function createApp(plane: Plane, changed: () => void): Hono<Env> {
  const { store, vault, installation, driver, report } = plane;
  const access = new Access(plane);
  const anonymous = { minute: 0, rows: 0 };

  function mayAuditAnonymous(): boolean {
    const minute = Math.floor(Date.now() / 60_000);
    if (minute !== anonymous.minute) Object.assign(anonymous, { minute, rows: 0 });
    return anonymous.rows++ < MOST_ANONYMOUS_ROWS_A_MINUTE;
  }

  /** Needs a key, and audits whatever `respond` refuses. */
  const guarded =
    (action: string, respond: (c: Context<Env>, caller: Caller) => Promise<Response>) => async (c: Context<Env>) => {
      const requestId = newId('req');
      let key: Stored['key'] | undefined;
      try {
        const { 'x-api-key': token, authorization } = c.env.incoming.headers;
        key = await access.authenticate(asText(token) ?? /^Bearer (.+)$/i.exec(authorization ?? '')?.[1]);
        return await respond(c, { key, requestId });
      } catch (thrown) {
        if (!(thrown instanceof ApiFailure)) report(thrown);
        const failure = thrown instanceof ApiFailure ? thrown : unexpected(thrown);
        const [namespaceId = null, target = null] = ['namespaceId', 'id'].map(
          (name) => ID.exec(c.req.param(name) ?? '')?.[0],
        );
        const row = { actor: key?.id ?? null, namespaceId, action, target, outcome: failure.code, requestId };
        if (key || mayAuditAnonymous()) await store.change((db) => db.audit(row)).catch(report);
        return c.json({ error: failure.toJSON(), meta: { requestId } }, failure.status);
      }
    };

  async function perform(route: Route, c: Context<Env>, { key, requestId }: Caller): Promise<unknown> {
    const { namespaceId = '', id = '', part = '' } = c.req.param();
    await access.authorize(key, route, namespaceId);
    // No call needs a query.
    const query = c.req.url.includes('?') ? checked(queryOf(route), c.req.query()) : {};
    const body = route.at.startsWith('GET')
      ? undefined
      : checked(route.body ?? NO_BODY, await readBody(c.env.incoming));
    const call = {
      vault,
      installation,
      driver,
      report,
      db: store,
      key,
      requestId,
      namespaceId,
      id,
      part,
      query,
      body,
      isDryRun: asObject(query).dryRun === 'true',
    };
    if (!route.changes) return route.handle(call);
    try {
      const result = await store.change(async (db) => {
        await confirmAccess(db, key, namespaceId);
        const data = await route.handle({ ...call, db });
        if (call.isDryRun) throw Object.assign(new DryRun(), { data });
        const made = asObject(data);
        const where = {
          namespaceId: namespaceId || (asText(made.namespaceId) ?? null),
          target: id || (asText(made.id) ?? null),
        };
        await db.audit({ actor: key.id, ...where, action: route.action, outcome: 'ok', requestId });
        return data;
      });
      access.forget();
      changed();
      await route.afterwards?.(call);
      return result;
    } catch (thrown) {
      if (thrown instanceof DryRun) return thrown.data;
      throw thrown;
    }
  }

  const app = new Hono<Env>();
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.get('/readyz', (c) =>
    store.get('namespace', '').then(
      () => c.json({ status: 'ok' }),
      () => c.json({ status: 'The database does not answer.' }, 503),
    ),
  );
  app.get(
    '/metrics',
    guarded('metrics', async (c, { key }) => {
      const registry = await metricsOf(store, key.namespaceId);
      return c.body(await registry.metrics(), 200, { 'content-type': registry.contentType });
    }),
  );
  app.get(
    '/openapi.json',
    guarded('openapi', async (c) => c.json(openApiDocument())),
  );
  for (const route of ROUTES) {
    const { method, path } = addressOf(route);
    const status = statusOf(route);
    const respond = async (c: Context<Env>, caller: Caller) => {
      const result = await perform(route, c, caller);
      if (!route.view || status === 204) return c.body(null, 204);
      const [data, next] = result instanceof Listing ? [result.items, result.next] : [result];
      return c.json({ data: z.parse(route.view, data), meta: { requestId: caller.requestId, next } }, status);
    };
    app.on(method, path, guarded(route.action, respond));
  }
  app.notFound(guarded('unknown', () => Promise.reject(new ApiFailure(404, 'There is no such call.'))));
  return app;
}

/** The errors of a database or of the system have a code. Neither kind's text is passed on. */
function unexpected(failure: unknown): ApiFailure {
  if (failure instanceof ComputeOutage || failure instanceof ComputeFailure)
    return new ApiFailure(503, failure.message);
  return asObject(failure).code
    ? new ApiFailure(503, "The database or the Compute is not available. The control plane's log says why.")
    : new ApiFailure(500, 'The control plane failed. Its log says why.');
}
