import * as z from 'zod/mini';
import { namespaceSchema } from '../admission/index.ts';
import { made, ROOT, type Stored } from '../store/records.ts';
import type { Change } from '../store/store.ts';
import { auditView, namespaceView } from '../views.ts';
import { ApiFailure } from './failure.ts';
import {
  type Call,
  changing,
  Listing,
  limitSchema,
  listed,
  pageSchema,
  reading,
  requireFreeName,
  USUAL_LIMIT,
} from './route.ts';

export async function createNamespace(
  call: Call<Change, unknown, unknown>,
  name: string,
): Promise<Stored['namespace']> {
  if (call.key.namespaceId) throw new ApiFailure(403, 'This key is limited to another Namespace.');
  await requireFreeName(call, 'namespace', name);
  return call.db.put('namespace', { ...made('ns'), name, status: 'ready' });
}

const auditQuery = z.strictObject({
  limit: limitSchema,
  after: z.optional(z.string().check(z.regex(/^\d{1,15}$/, 'It must be the id of a row.'))),
});

const auditRoute = (path: string, action: string) =>
  reading({
    at: `GET ${path}/audit`,
    action,
    summary: 'List changes and refusals, newest first.',
    query: auditQuery,
    view: z.array(auditView),
    async handle({ db, key, namespaceId, query }) {
      const limit = Number(query.limit ?? USUAL_LIMIT);
      const before = Number(query.after ?? Number.MAX_SAFE_INTEGER);
      const rows = await db.auditRows(namespaceId || key.namespaceId, before, limit + 1);
      return new Listing(rows.slice(0, limit), rows.length > limit ? `${rows[limit - 1]?.id}` : undefined);
    },
  });

export const namespaceRoutes = [
  changing({
    at: 'POST /namespaces',
    action: 'namespace.create',
    summary: 'Create a Namespace.',
    body: namespaceSchema,
    view: namespaceView,
    status: 201,
    handle: (call) => createNamespace(call, call.body.name),
  }),
  reading({
    at: 'GET /namespaces',
    action: 'namespace.list',
    summary: 'List the Namespaces that this key may use.',
    query: pageSchema,
    view: z.array(namespaceView),
    async handle({ db, key, query }) {
      if (!key.namespaceId) return listed(db, 'namespace', ROOT, query);
      const own = await db.get('namespace', key.namespaceId);
      return new Listing(own && (query.name ?? own.name) === own.name ? [own] : []);
    },
  }),
  reading({
    at: 'GET ~',
    action: 'namespace.get',
    summary: 'Read one Namespace.',
    view: namespaceView,
    handle: ({ db, namespaceId }) => db.get('namespace', namespaceId),
  }),
  changing({
    at: 'DELETE ~',
    action: 'namespace.delete',
    summary: 'Delete an empty Namespace.',
    isAdministrative: true,
    async handle({ db, namespaceId }) {
      for (const kind of ['agent', 'configuration', 'policy', 'preset', 'secret'] as const) {
        const [held] = await db.list(kind, namespaceId, { limit: 1 });
        if (held) throw new ApiFailure(409, `The Namespace is not empty. Delete each ${kind} first.`);
      }
      await db.remove(namespaceId);
    },
  }),
  auditRoute('', 'audit.list'),
  auditRoute('~', 'namespace.audit'),
];
