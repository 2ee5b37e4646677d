import type { Installation } from './admission/index.ts';
import type { RuntimeDriver } from './compute/driver.ts';
import type { Store } from './store/store.ts';
import type { Vault } from './store/vault.ts';

/** What the API and the reconciler share. */
export interface Plane {
  readonly store: Store;
  readonly vault: Vault;
  readonly installation: Installation;
  readonly driver: RuntimeDriver;
  /** For errors that nobody expected. */
  readonly report: (failure: unknown) => void;
}
