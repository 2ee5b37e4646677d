import type { Reader } from '../store/store.ts';
import type { Failure } from '../views.ts';
import type { AgentRef, RuntimeDriver } from './driver.ts';

export const NO_HOST: Failure = {
  code: 'NO_HOST',
  message: 'The Installation has no host for this Namespace, and no default host.',
};

/** The Agent's own, or else the one that its Namespace has now. */
export async function hostFor({ hosts }: RuntimeDriver, store: Reader, agent: AgentRef): Promise<string | undefined> {
  const namespace = await store.get('namespace', agent.namespaceId);
  return agent.host ?? (namespace && hosts?.of(namespace.name));
}
