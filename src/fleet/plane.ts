import type { Installation, Lookup } from './admission/index.ts';
import type { RuntimeDriver } from './compute/driver.ts';
import type { Store } from './store/store.ts';
import type { Vault } from './store/vault.ts';

/** What the API and the reconciler share. */
export interface Plane {
  readonly store: Store;
  readonly vault: Vault;
  readonly installation: Installation;
  readonly driver: RuntimeDriver;
  /** Finds ServiceAccounts, credential sources and repositories. Without it there are none. */
  readonly catalog?: (namespaceId: string, ...reference: Parameters<Lookup['find']>) => ReturnType<Lookup['find']>;
  /** For errors that nobody expected. */
  readonly report: (failure: unknown) => void;
}
