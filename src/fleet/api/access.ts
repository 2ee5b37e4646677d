// Who is calling, and whether they may.
import type { Plane } from '../plane.ts';
import type { Stored } from '../store/records.ts';
import type { Reader } from '../store/store.ts';
import { ApiFailure } from './failure.ts';
import { findKey, isAdministrator, NOT_ISOLATED } from './keys.ts';
import type { Route } from './route.ts';

/** How long a read may rest on an earlier look at its key and Namespace. A change always looks again. */
const REMEMBERED_MS = 1000;

type Key = Stored['key'];

const unauthenticated = () => new ApiFailure(401, 'The x-api-key header must hold a key that is not revoked.');

export class Access {
  readonly #plane: Plane;
  #known = { keys: new Map<string, Key>(), namespaces: new Set<string>(), since: 0 };

  constructor(plane: Plane) {
    this.#plane = plane;
  }

  forget(): void {
    this.#known = { keys: new Map(), namespaces: new Set(), since: performance.now() };
  }

  async authenticate(token: string | undefined): Promise<Key> {
    if (performance.now() - this.#known.since > REMEMBERED_MS) this.forget();
    const { keys } = this.#known;
    const key = token && (keys.get(token) ?? (await findKey(this.#plane.store, token)));
    if (!key || key.revokedAt) throw unauthenticated();
    keys.set(token, key);
    return key;
  }

  async authorize(key: Key, route: Route, namespaceId: string): Promise<void> {
    const refuse = (why: string) => new ApiFailure(403, why);
    if (route.isAdministrative && !isAdministrator(key)) throw refuse('This needs a key that may write everywhere.');
    if ((route.changes || route.needsWriteKey) && key.access === 'read') throw refuse('This key may only read.');
    if (route.changes && key.namespaceId && !this.#plane.driver.isolatesNamespaces) throw refuse(NOT_ISOLATED);
    if (!namespaceId) return;
    if ((key.namespaceId ?? namespaceId) !== namespaceId) throw refuse('This key is limited to another Namespace.');
    const { namespaces } = this.#known;
    if (!namespaces.has(namespaceId)) await requireNamespace(this.#plane.store, namespaceId);
    namespaces.add(namespaceId);
  }
}

/** Inside a change's transaction, where neither can go any more. */
export async function confirmAccess(db: Reader, { id }: Key, namespaceId: string): Promise<void> {
  if ((await db.get('key', id))?.revokedAt) throw unauthenticated();
  if (namespaceId) await requireNamespace(db, namespaceId);
}

async function requireNamespace(db: Reader, id: string): Promise<void> {
  if (!(await db.get('namespace', id))) throw new ApiFailure(404, 'There is no such Namespace.');
}
