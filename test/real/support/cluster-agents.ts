// Reins's side of a test cluster: the shipped RBAC, an Installation, and what lies in the Agents' namespace.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { KINDS, type Kind } from '../../../src/fleet/compute/kubernetes/api/kinds.ts';
import { kubernetes } from '../../../src/fleet/compute/kubernetes/compute.ts';
import { restrictedNamespace } from '../../../src/fleet/compute/kubernetes/objects/pod.ts';
import { packageFile } from '../../../src/process/installation.ts';
import { writeFiles } from '../../support/scratch.ts';
import { type Cluster, eventually } from './cluster.ts';
import { NODE_ADDRESS } from './cluster-node.ts';
import { IMAGES } from './images.ts';

type Sent = ReturnType<typeof JSON.parse>;

export const AGENTS = 'reins-agents';

/** Applies the shipped namespaces and RBAC, and gives a token of the control plane's service account. */
export async function grantAccess(cluster: Cluster): Promise<string> {
  const files = ['namespaces', 'rbac'].flatMap((name) => ['-f', packageFile(`deploy/kubernetes/${name}.yaml`)]);
  await cluster.kubectl(['apply', '--server-side', ...files]);
  await eventually('the controllers', () => cluster.call(`GET /api/v1/namespaces/${AGENTS}/serviceaccounts/default`));
  const account = '/api/v1/namespaces/reins-system/serviceaccounts/reins';
  return (await cluster.call(`POST ${account}/token`, { spec: { expirationSeconds: 7200 } })).status.token;
}

export async function addNamespace(cluster: Cluster, name: string): Promise<void> {
  await cluster.call('POST /api/v1/namespaces', restrictedNamespace(name));
  await eventually('the controllers', () => cluster.call(`GET /api/v1/namespaces/${name}/serviceaccounts/default`));
}

let kubeconfigs = 0;

export function installationOf(cluster: Cluster, kubeconfig: object, own: object = {}) {
  const name = `kubeconfig-${++kubeconfigs}`;
  writeFiles(cluster.space.folder, { [name]: JSON.stringify(kubeconfig) });
  const resources = { requests: { cpu: '10m' } };
  return {
    compute: 'kubernetes' as const,
    harnesses: kubernetes.harnesses,
    kubernetes: {
      kubeconfig: join(cluster.space.folder, name),
      image: IMAGES.standIn,
      imagePullPolicy: 'Never',
      resources,
      ...own,
    },
    network: { gatewayTrustedProxyCidrs: [`${NODE_ADDRESS}/32`] },
  };
}

export function openDriver(
  installation: ReturnType<typeof installationOf>,
  report: (failure: unknown) => void,
  env = {},
) {
  const own = z.parse(kubernetes.settings, installation.kubernetes);
  return kubernetes.open({ own, installation, folder: '/', dataFolder: '/', env, report });
}

export function pathOf(kind: Kind | 'ReplicaSet', namespace = AGENTS): string {
  const [version, plural] = kind === 'ReplicaSet' ? ['apps/v1', 'replicasets'] : KINDS[kind];
  return `/${version === 'v1' ? 'api' : 'apis'}/${version}/namespaces/${namespace}/${plural}`;
}

export async function listOf(
  cluster: Cluster,
  kind: Kind | 'ReplicaSet',
  selector = '',
  namespace = AGENTS,
): Promise<Sent[]> {
  const { items } = await cluster.call(`GET ${pathOf(kind, namespace)}?labelSelector=${encodeURIComponent(selector)}`);
  return items.map((item: object) => ({ kind, ...item }));
}

/** Whatever its labels, but for the two objects that the namespace has with no Agent. */
export async function everything(cluster: Cluster, namespace = AGENTS): Promise<Sent[]> {
  const kinds = ['ReplicaSet' as const, ...(Object.keys(KINDS) as Kind[]).filter((kind) => kind !== 'Namespace')];
  const all = await Promise.all(kinds.map((kind) => listOf(cluster, kind, '', namespace)));
  return all.flat().filter(({ metadata }) => !['kube-root-ca.crt', 'reins-default-deny'].includes(metadata.name));
}

/** The URL at which this process reaches a ready Pod. */
export async function reachPod(cluster: Cluster, selector: string, port: number, namespace = AGENTS): Promise<string> {
  const { status } = await eventually(`a Pod with ${selector}`, async () =>
    (await listOf(cluster, 'Pod', selector, namespace)).find(
      ({ metadata, status }) => !metadata.deletionTimestamp && status.containerStatuses?.[0].ready,
    ),
  );
  return `http://127.0.0.1:${await cluster.space.reach(status.podIP, port)}`;
}

export const reachGateway = (cluster: Cluster, agentId: string, namespace = AGENTS) =>
  reachPod(cluster, `reins/agent=${agentId},reins/role=gateway,reins/task=serve`, 18_789, namespace);
