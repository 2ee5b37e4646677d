import type { HarnessAuth } from '../resources.ts';
import { conflict, type Faults, invalid } from '../verdict.ts';
import { type Harness, type Topology, topologyOf } from '../vocabulary.ts';

/** The topologies that a Compute runs, and how a Harness can sign in on each. */
export type AuthMethods = Partial<Record<Topology, readonly HarnessAuth['method'][]>>;

export function* checkAuthMethod(methods: AuthMethods, harness: Harness, { method }: HarnessAuth): Faults {
  const topology = topologyOf(harness);
  const accepted = methods[topology];
  if (!accepted) {
    yield conflict('topology', `This Compute runs only these topologies: ${Object.keys(methods).join(', ')}.`);
  } else if (!accepted.includes(method)) {
    const message = `For ${topology} on this Compute, it must be ${accepted.join(' or ')}.`;
    yield invalid({ path: ['harnessAuth', 'method'] }, 'auth_method', message);
  }
}
