// The fleet in Prometheus's format. It comes from the store, so every replica gives the same.
import { Gauge, Registry } from 'prom-client';
import { type AgentRecord, ROOT } from '../store/records.ts';
import type { Reader } from '../store/store.ts';

const EVERY = { limit: 2 ** 31 - 1 };

const OF_AN_AGENT: Record<string, [help: string, value: (agent: AgentRecord) => number | boolean]> = {
  hooks_live: ['1 while it serves with its hooks proven live.', ({ runtime }) => runtime.livePolicy !== undefined],
  deploying: ['1 while a deployment is under way.', ({ pending }) => pending !== undefined],
  restarts: ['How often its revision has ended by itself.', ({ runtime }) => runtime.restarts ?? 0],
  reload_failed: ['1 if it could not take the newest policy.', ({ policyFailure }) => policyFailure !== undefined],
};

/** A series for each Agent that should be running, in one Namespace or in all. */
export async function metricsOf(store: Reader, namespaceId: string | undefined): Promise<Registry> {
  const registry = new Registry();
  const gauges = Object.entries(OF_AN_AGENT).map(([name, [help, value]]) => {
    const labelNames = ['fleet_namespace', 'agent'];
    return { value, gauge: new Gauge({ name: `reins_agent_${name}`, help, labelNames, registers: [registry] }) };
  });
  for (const { id, name } of await store.list('namespace', ROOT, EVERY)) {
    if (id !== (namespaceId ?? id)) continue;
    for (const agent of await store.list('agent', id, EVERY)) {
      if (agent.desiredRuntimeState !== 'running') continue;
      for (const { gauge, value } of gauges) gauge.labels(name, agent.name).set(Number(value(agent)));
    }
  }
  return registry;
}
