import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { describeDriver } from '../fleet/support/driver-contract.ts';
import { Cluster } from './support/cluster.ts';
import { everything, grantAccess, installationOf, openDriver, reachGateway } from './support/cluster-agents.ts';
import { addNode } from './support/cluster-node.ts';

let cluster: Cluster;
let token: string;

beforeAll(async () => {
  console.time('up');
  cluster = await Cluster.open();
  console.timeLog('up', cluster.space.folder, cluster.space.command([]).join(' '));
  [token] = await Promise.all([grantAccess(cluster), addNode(cluster, 'standIn')]);
  console.timeLog('up');
}, 600_000);
afterAll(() => cluster?.space.close());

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
