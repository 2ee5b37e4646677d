import * as z from 'zod/mini';
import { secretSchema } from '../admission/index.ts';
import { made, type Stored } from '../store/records.ts';
import { secretView } from '../views.ts';
import { changing, deleteRoute, readRoutes, requireFreeName, requireIn, type Site } from './route.ts';

export async function createSecret(site: Site, name: string, value: string): Promise<Stored['secret']> {
  await requireFreeName(site, 'secret', name);
  const { db, vault, namespaceId } = site;
  const { id, createdAt } = made('sec');
  const ref = { kind: 'secret', namespaceId, id } as const;
  return db.put('secret', { id, createdAt, namespaceId, name, generation: 1, ref, sealed: vault.seal(value, id) });
}

export function updateSecret({ db, vault }: Site, secret: Stored['secret'], value: string) {
  return db.put('secret', { ...secret, generation: secret.generation + 1, sealed: vault.seal(value, secret.id) });
}

export const secretRoutes = [
  changing({
    at: 'POST ~/secrets',
    action: 'secret.create',
    summary: 'Store a Secret. No call returns its value.',
    body: secretSchema,
    view: secretView,
    status: 201,
    handle: (call) => createSecret(call, call.body.name, call.body.value),
  }),
  changing({
    at: 'PATCH ~/secrets/:id',
    action: 'secret.update',
    summary: 'Replace a value. An Agent gets it at its next deploy.',
    body: z.pick(secretSchema, { value: true }),
    view: secretView,
    handle: async (call) => updateSecret(call, await requireIn(call, 'secret', call.id), call.body.value),
  }),
  ...readRoutes('secret', 'secrets', secretView),
  deleteRoute('secret', 'secrets'),
];
