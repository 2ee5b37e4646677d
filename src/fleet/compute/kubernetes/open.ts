import { resolve } from 'node:path';
import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import type { Opening } from '../compute.ts';
import { ComputeFailure, ComputeOutage } from '../driver.ts';
import { Client } from './api/client.ts';
import { loadAccess } from './api/kubeconfig.ts';
import { KubernetesDriver } from './driver.ts';
import { defaultDeny } from './objects/network.ts';
import { ENFORCE, restrictedNamespace } from './objects/pod.ts';
import { clusterOf, type KubernetesSettings } from './settings.ts';

/** Set on a new namespace, it lets that one take the place of another. */
const SITE = 'reins/site';

export async function openDriver({ own, installation, folder, env, report }: Opening<KubernetesSettings>) {
  const file = own.kubeconfig && resolve(folder, own.kubeconfig);
  const client = new Client(loadAccess({ file, context: own.context }, env), own.namespace);
  try {
    const found = await client.get('Namespace', own.namespace);
    const { metadata } = found ?? (await client.apply(restrictedNamespace(own.namespace)));
    if (metadata.labels?.[ENFORCE] !== 'restricted') {
      const remedy = `Label it ${ENFORCE}=restricted, or set kubernetes.namespace to a new one.`;
      const message = "The Agents' namespace does not enforce Pod Security `restricted`.";
      throw new Refusal(error('namespace_not_restricted', message, { remedy }));
    }
    await client.apply(defaultDeny());
    // A kubeconfig's current context can change between two starts. The store then refuses the other cluster.
    const site = `kubernetes ${metadata.annotations?.[SITE] ?? metadata.uid}`;
    return new KubernetesDriver(site, client, clusterOf(own, installation), report);
  } catch (failure) {
    if (!(failure instanceof ComputeFailure || failure instanceof ComputeOutage)) throw failure;
    throw new Refusal(error('cluster_unusable', failure.message));
  }
}
