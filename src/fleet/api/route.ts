// One definition of each call serves the router, its checks, the audit and the OpenAPI document.
import * as z from 'zod/mini';
import { nameSchema, type Scope } from '../admission/index.ts';
import type { Plane } from '../plane.ts';
import { type Kind, PLACES, type Stored } from '../store/records.ts';
import type { Change, Reader } from '../store/store.ts';
import { ApiFailure, refuseField } from './failure.ts';

/** Where a request acts. `namespaceId` is empty outside a Namespace, and otherwise one that the key may use. */
export interface Site<Db extends Reader = Change> extends Omit<Plane, 'store'> {
  readonly db: Db;
  readonly namespaceId: string;
}

export interface Call<Db extends Reader, Body, Query> extends Site<Db> {
  readonly key: Stored['key'];
  readonly requestId: string;
  /** The path's `:id`, and its `:part`. */
  readonly id: string;
  readonly part: string;
  readonly body: Body;
  readonly query: Query;
  readonly isDryRun: boolean;
}

interface Definition<Db extends Reader, Body, Query> {
  /** Such as `GET /keys`. `~` stands for `/namespaces/:namespaceId`. */
  readonly at: `${'GET' | 'POST' | 'PATCH' | 'DELETE'} ${string}`;
  /** Its name in the audit and in OpenAPI. */
  readonly action: string;
  readonly summary: string;
  readonly body?: z.ZodMiniType<Body>;
  readonly query?: z.ZodMiniType<Query>;
  /** The reply holds only what this lists. Without it, the status is 204. */
  readonly view?: z.ZodMiniType;
  readonly status?: 201 | 202;
  /** Only for a key that may write everywhere. */
  readonly isAdministrative?: boolean;
  /** For a read that shows more than a read key may see. */
  readonly needsWriteKey?: boolean;
  handle(call: Call<Db, Body, Query>): Promise<unknown>;
  /** The part of a change that lies outside the store. It runs once the audit has its row, and not in a dry run. */
  afterwards?(call: Call<Reader, Body, Query>): Promise<void>;
}

export type Route =
  | (Definition<Reader, unknown, unknown> & { readonly changes: false })
  | (Definition<Change, unknown, unknown> & { readonly changes: true });

/** A call that stores nothing. A read key may make it. */
export const reading = <Body, Query>(route: Definition<Reader, Body, Query>): Route => ({ ...route, changes: false });

/** A call that runs in one transaction, with its row in the audit. */
export const changing = <Body, Query>(route: Definition<Change, Body, Query>): Route => ({ ...route, changes: true });

/** One page of a list. `next` is the `after` of the page that follows. */
export class Listing {
  readonly items: readonly unknown[];
  readonly next: string | undefined;

  constructor(items: readonly unknown[], next?: string) {
    this.items = items;
    this.next = next;
  }
}

export const limitSchema = z.optional(z.string().check(z.regex(/^([1-9]\d{0,2}|1000)$/, 'It must be from 1 to 1000.')));
export const USUAL_LIMIT = 100;

export const pageSchema = z.strictObject({
  limit: limitSchema,
  after: z.optional(nameSchema),
  name: z.optional(nameSchema),
});

export async function listed<K extends Kind>(
  db: Reader,
  kind: K,
  parent: string,
  { after, name, ...query }: z.infer<typeof pageSchema>,
  show: (record: Stored[K]) => unknown = (record) => record,
): Promise<Listing> {
  if (name !== undefined) {
    const record = await db.named(kind, parent, name);
    return new Listing(record ? [show(record)] : []);
  }
  const limit = Number(query.limit ?? USUAL_LIMIT);
  const records = await db.list(kind, parent, { after, limit: limit + 1 });
  const last = records.length > limit ? records[limit - 1] : undefined;
  return new Listing(records.slice(0, limit).map(show), last && PLACES[kind](last)[1]);
}

type Owned = 'secret' | 'configuration' | 'preset' | 'policy' | 'agent' | 'revision' | 'provisioning';

/** What another Namespace has is not there. */
export async function findIn<K extends Owned>({ db, namespaceId }: Site<Reader>, kind: K, id: string) {
  const record = await db.get(kind, id);
  return record?.namespaceId === namespaceId ? record : undefined;
}

export async function requireIn<K extends Owned>(site: Site<Reader>, kind: K, id: string): Promise<Stored[K]> {
  const record = await findIn(site, kind, id);
  if (!record) throw new ApiFailure(404, `This Namespace has no such ${kind}.`);
  return record;
}

export async function requireFreeName({ db, namespaceId }: Site<Reader>, kind: Kind, name: string): Promise<void> {
  if (await db.named(kind, namespaceId, name)) throw refuseField(409, 'name', `Another ${kind} has this name.`);
}

export const expectedGeneration = z.optional(z.int().check(z.minimum(1)));

export function requireCurrent(field: string, expected: number | undefined, actual: number): void {
  if (expected !== undefined && expected !== actual) {
    throw refuseField(409, field, 'Another update came first. Read the resource again.');
  }
}

export function scopeOf(site: Site<Reader>): Scope {
  const { installation, namespaceId, db } = site;
  return {
    installation,
    lookup: {
      namespaceId,
      // Reins has no ServiceAccounts, credential sources or repositories.
      find: async ({ kind, id }) => (kind === 'secret' ? (await findIn(site, kind, id)) && {} : undefined),
      isAgentNameTaken: async (name) => (await db.named('agent', namespaceId, name)) !== undefined,
    },
  };
}

/** The list and the read of a kind of resource. */
export function readRoutes<K extends Owned>(
  kind: K,
  path: string,
  view: z.ZodMiniType,
  show: (record: Stored[K]) => unknown = (record) => record,
): Route[] {
  return [
    reading({
      at: `GET ~/${path}`,
      action: `${kind}.list`,
      summary: `List ${path} by name.`,
      query: pageSchema,
      view: z.array(view),
      handle: ({ db, namespaceId, query }) => listed(db, kind, namespaceId, query, show),
    }),
    reading({
      at: `GET ~/${path}/:id`,
      action: `${kind}.get`,
      summary: `Read one ${kind}.`,
      view,
      handle: async (call) => show(await requireIn(call, kind, call.id)),
    }),
  ];
}

export function deleteRoute(kind: Owned, path: string): Route {
  return changing({
    at: `DELETE ~/${path}/:id`,
    action: `${kind}.delete`,
    summary: `Delete one ${kind}.`,
    async handle(call) {
      const { id } = await requireIn(call, kind, call.id);
      const [user] = await call.db.linked('agent', id, 1);
      if (user) throw new ApiFailure(409, `An Agent uses this ${kind}: ${user.id}.`);
      await call.db.remove(id);
    },
  });
}

export function addressOf({ at }: Route): { method: string; path: string } {
  const [method = '', path = ''] = at.split(' ');
  return { method, path: path.replace('~', '/namespaces/:namespaceId') };
}

const changeQuery = z.strictObject({ dryRun: z.optional(z.enum(['true', 'false'])) });
const noQuery = z.strictObject({});

/** Every change can be a dry run, which is judged in full and then undone. */
export const queryOf = (route: Route): z.ZodMiniType => (route.changes ? changeQuery : (route.query ?? noQuery));

export const statusOf = ({ view, status }: Route) => status ?? (view ? 200 : 204);
