import { randomBytes } from 'node:crypto';
import * as z from 'zod/mini';
import { sha256 } from '../../config/source.ts';
import { idSchema, nameSchema } from '../admission/index.ts';
import { made, ROOT, type Stored } from '../store/records.ts';
import type { Change, Reader } from '../store/store.ts';
import { keyView } from '../views.ts';
import { ApiFailure, refuseField } from './failure.ts';
import { changing, listed, pageSchema, reading } from './route.ts';

type Key = Stored['key'];

export const NOT_ISOLATED = 'This Compute does not isolate Namespaces, so a key that is limited to one can only read.';

export const isAdministrator = ({ access, namespaceId }: Key) => access === 'write' && !namespaceId;

/** A revoked one too. */
export async function findKey(db: Reader, token: string): Promise<Key | undefined> {
  return (await db.linked('key', sha256(token), 1))[0];
}

export function storeKey(db: Change, token: string, fields: Pick<Key, 'name' | 'access' | 'namespaceId'>) {
  return db.put('key', { ...made('key'), ...fields, hash: sha256(token) });
}

export const keyRoutes = [
  changing({
    at: 'POST /keys',
    action: 'key.create',
    summary: 'Create a key. Only this reply holds it.',
    isAdministrative: true,
    body: z.strictObject({
      name: nameSchema,
      access: z.enum(['read', 'write']),
      namespaceId: z.optional(idSchema('ns')),
    }),
    view: z.extend(keyView, { key: z.string() }),
    status: 201,
    async handle({ db, driver, body }) {
      if (body.namespaceId && !(await db.get('namespace', body.namespaceId))) {
        throw refuseField(400, 'namespaceId', 'It must name a Namespace.');
      }
      if (body.namespaceId && body.access === 'write' && !driver.isolatesNamespaces) {
        throw refuseField(409, 'access', NOT_ISOLATED);
      }
      const key = `reins_${randomBytes(32).toString('hex')}`;
      return { ...(await storeKey(db, key, body)), key };
    },
  }),
  reading({
    at: 'GET /keys',
    action: 'key.list',
    summary: 'List keys.',
    isAdministrative: true,
    query: z.omit(pageSchema, { name: true }),
    view: z.array(keyView),
    handle: ({ db, query }) => listed(db, 'key', ROOT, query),
  }),
  changing({
    at: 'DELETE /keys/:id',
    action: 'key.revoke',
    summary: 'Revoke a key.',
    isAdministrative: true,
    async handle({ db, id }) {
      const key = await db.get('key', id);
      if (!key) throw new ApiFailure(404, 'There is no such key.');
      const all = await db.list('key', ROOT, { limit: Number.MAX_SAFE_INTEGER });
      if (!all.some((other) => other.id !== id && isAdministrator(other) && !other.revokedAt)) {
        throw new ApiFailure(409, 'This is the last key that can make others. Create another first.');
      }
      await db.put('key', { revokedAt: new Date().toISOString(), ...key });
    },
  }),
];
