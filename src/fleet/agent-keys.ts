import type { Workload } from './compute/driver.ts';
import type { Vault } from './store/vault.ts';

export function keysOf(vault: Vault, agentId: string): Workload['keys'] {
  return { gateway: vault.derive(`gateway ${agentId}`), harness: vault.derive(`harness ${agentId}`) };
}
