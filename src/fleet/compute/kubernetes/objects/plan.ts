// The parts of one revision, each with what the cluster must know of it.
import { enabledChannels } from '../../../admission/rules/channels.ts';
import { Setting } from '../../../admission/setting.ts';
import { CONTAINER } from '../../../runtime/launch.ts';
import { type Part, partsOf } from '../../../runtime/parts.ts';
import type { Workload } from '../../driver.ts';
import type { Cluster } from '../settings.ts';
import { hostOf, type Owner } from './names.ts';
import { gatewaySettings } from './sign-in.ts';

export interface Planned extends Part {
  readonly owner: Required<Omit<Owner, 'task'>>;
  readonly isDedicated: boolean;
  /** The proxy for its channels, if it is a gateway with any. */
  readonly channels?: NonNullable<Cluster['runtime']>['channels'];
  /** Where each of its `secrets` is read, if not from the revision's own Secret. */
  readonly secretRefs?: Readonly<Record<string, { readonly name: string; readonly key: string }>>;
}

export function planOf(workload: Workload, cluster: Cluster): Planned[] {
  const { agent, revision } = workload;
  const parts = partsOf(workload, {
    ports: CONTAINER.ports,
    gateway: gatewaySettings(revision.configuration, cluster),
    harnessHost: hostOf(agent.id, 'harness', cluster.namespace),
  });
  const hasChannels = enabledChannels(new Setting(revision.configuration)).length > 0;
  return parts.map((part) => {
    const { role } = part.launch;
    return {
      ...part,
      owner: { agent: agent.id, namespace: agent.namespaceId, role, revision: revision.id },
      isDedicated: parts.length > 1,
      channels: hasChannels && role === 'gateway' ? cluster.runtime?.channels : undefined,
    };
  });
}
