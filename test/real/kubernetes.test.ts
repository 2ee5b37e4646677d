// Everything that needs a real Kubernetes, on one cluster.
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, onTestFinished } from 'vitest';
import { describeDriver } from '../fleet/support/driver-contract.ts';
import { describeAccess } from './kubernetes/access.ts';
import { describeFaults } from './kubernetes/faults.ts';
import { describeInCluster } from './kubernetes/in-cluster.ts';
import { describeObjects } from './kubernetes/objects.ts';
import { describeRealAgents } from './kubernetes/real-agents.ts';
import { Cluster } from './support/cluster.ts';
import { everything, grantAccess, installationOf, openDriver, reachGateway } from './support/cluster-agents.ts';
import { addNode, closeWithNode, load } from './support/cluster-node.ts';

let cluster: Cluster;
let token: string;
let realImage: Promise<void>;

beforeAll(async () => {
  cluster = await Cluster.open();
  [token] = await Promise.all([grantAccess(cluster), addNode(cluster, 'standIn')]);
  // It is slow, and goes on beside the tests that do not need it.
  realImage = load(cluster, 'codex');
  realImage.catch(() => {});
}, 600_000);

afterAll(async () => {
  await realImage?.catch(() => {});
  if (cluster) await closeWithNode(cluster);
}, 600_000);

beforeEach(() => {
  onTestFailed(async () => {
    const warnings = await cluster.kubectl(['events', '--all-namespaces', '--types=Warning']);
    console.error(warnings.replace(/^.*(MissingClusterDNS|Readiness probe).*\n/gm, ''));
  });
});

describeDriver('Kubernetes, with only the shipped RBAC,', async () => {
  const installation = installationOf(cluster, cluster.kubeconfig({ token }));
  const reported: unknown[] = [];
  onTestFinished(() => expect(reported).toEqual([]));
  return {
    driver: await openDriver(installation, (failure) => reported.push(failure)),
    installation,
    auth: 'api_key',
    reach: (agentId) => reachGateway(cluster, agentId),
    inventory: async () => (await everything(cluster)).map(({ kind, metadata }) => `${kind} ${metadata.name}`),
    async exposed() {
      const objects = (await everything(cluster)).map((each) => (each.kind === 'Secret' ? each.metadata : each));
      const logs = ['apiserver', 'controllers', 'kubelet', 'containerd'].map((name) => cluster.space.log(name));
      return JSON.stringify([objects, logs, await cluster.space.run(['ps', '-ww', '-eo', 'args='])]);
    },
  };
});

for (const describe of [describeAccess, describeObjects, describeFaults, describeInCluster]) describe(() => cluster);

describeRealAgents(() => realImage.then(() => cluster));
