import type { Environment } from '../../../src/engine/call.ts';
import type { JsonObject } from '../../../src/engine/json.ts';
import type { Workload } from '../../../src/fleet/compute/driver.ts';

/** A first revision of a dedicated Codex Agent, with no policy yet. */
export function dedicatedWorkload(configuration: JsonObject, secrets: Environment): Workload {
  const agent = { id: 'agt_1', namespaceId: 'ns_1' };
  return {
    agent,
    revision: {
      id: 'rev_1',
      namespaceId: agent.namespaceId,
      createdAt: new Date(0).toISOString(),
      agentId: agent.id,
      revision: 1,
      configurationId: 'cfg_1',
      configurationKind: 'agent',
      configurationGeneration: 1,
      configuration,
      harness: { id: 'codex', mode: 'dedicated' },
      harnessAuth: null,
      compute: { id: 'docker' },
    },
    secrets,
    modelKeyVariable: 'OPENAI_API_KEY',
    keys: { gateway: 'dummy-gateway-key', harness: 'dummy-harness-key' },
    policy: '',
  };
}
