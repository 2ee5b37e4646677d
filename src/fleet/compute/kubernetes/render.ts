// A manifest's Agents as objects for someone else to apply. The same files always give the same objects.
import { sha256 } from '../../../config/source.ts';
import { canonical } from '../../api/canonical.ts';
import type { Workload } from '../driver.ts';
import type { Manifest } from './api/kinds.ts';
import { defaultDeny, networkPolicy, service } from './objects/network.ts';
import { claim, configMaps, deployment } from './objects/part.ts';
import { planOf } from './objects/plan.ts';
import { gatewaySettings } from './objects/sign-in.ts';
import type { Cluster } from './settings.ts';

export const SECRET_KEY = 'value';

export interface Rendered {
  readonly name: string;
  readonly isStopped: boolean;
  /** In the place of each Secret's value it has the name of that Secret. */
  readonly workload: Workload;
}

/** Up to 40 characters that can name any object, and that no other `names` give. */
export function idOf(...names: string[]): string {
  const words = names
    .join('-')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-');
  return `${/[a-z].{0,28}/.exec(words)?.[0] ?? 'reins'}-${sha256(JSON.stringify(names)).slice(0, 10)}`;
}

/** `secrets` are the Kubernetes Secrets that the objects read, each with what it must hold. */
export function renderAgents(namespace: string, agents: readonly Rendered[], cluster: Cluster) {
  const wanted = new Map<string, string>();
  const meanings = new Map<string, string>();
  const objects: Manifest[] = [defaultDeny()];
  for (const { name, isStopped, workload } of agents) {
    const standIn = (meaning: string, ...names: string[]) => {
      meanings.set(idOf(namespace, ...names), meaning);
      return idOf(namespace, ...names);
    };
    const generated = (role: string) => standIn(`a long random text, for the ${role} of ${name}`, name, role);
    const secrets = Object.fromEntries(
      Object.entries(workload.secrets).map(([variable, secret = '']) => [
        variable,
        standIn(`the Secret ${secret}`, secret),
      ]),
    );
    const { configuration, harness, harnessAuth } = workload.revision;
    // Whatever changes a file of the bundle must change the Pod too, or it would not start again.
    const gateway = gatewaySettings(configuration, cluster);
    const content = { configuration, gateway, harness, method: harnessAuth?.method, secrets, policy: workload.policy };
    const stable: Workload = {
      ...workload,
      agent: { id: idOf(namespace, name), namespaceId: idOf(namespace) },
      revision: { ...workload.revision, id: `rev_${sha256(canonical(content)).slice(0, 32)}` },
      secrets,
      keys: { gateway: generated('gateway'), harness: generated('harness') },
    };
    for (const planned of planOf(stable, cluster)) {
      const refs = Object.entries(planned.secrets).map(([variable, secret = '']) => {
        const meaning = meanings.get(secret);
        if (!meaning) throw new Error("Each of a part's Secrets is one of its workload's.");
        wanted.set(secret, meaning);
        return [variable, { name: secret, key: SECRET_KEY }];
      });
      const part = { ...planned, secretRefs: Object.fromEntries(refs) };
      objects.push(claim(part, cluster), ...configMaps(part), networkPolicy(part, cluster), service(part));
      objects.push(deployment(part, cluster, { lasting: true, replicas: isStopped ? 0 : 1 }));
    }
  }
  const placed = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, namespace: cluster.namespace },
  }));
  return { objects: placed, secrets: wanted };
}
