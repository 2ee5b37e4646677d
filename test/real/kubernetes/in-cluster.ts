// deploy/kubernetes as it ships, with the control plane in real Pods.
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { packageFile } from '../../../src/process/installation.ts';
import { Api } from '../../fleet/support/api.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import type { Cluster } from '../support/cluster.ts';
import { everything, installationOf, listOf, reachPod } from '../support/cluster-agents.ts';
import { NODE_ADDRESS } from '../support/cluster-node.ts';
import { IMAGES } from '../support/images.ts';
import { startPostgres } from '../support/postgres.ts';

const SYSTEM = 'reins-system';
const KEY = 'a-key-that-is-long-enough-for-a-network';

/** There is no PostgreSQL image here, so a server outside stands in for its Pod. */
async function databaseFor(cluster: Cluster): Promise<string> {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const [, name, folder] = /@\/(\w+)\?host=(.+)/.exec(await postgres.fresh()) ?? [];
  const relay = createServer((socket) => pipeline(socket, connect(`${folder}/.s.PGSQL.5432`), socket, () => {}));
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const { port } = relay.address() as AddressInfo;
  await cluster.space.offer(port);
  return `postgres://reins@${NODE_ADDRESS}:${port}/${name}`;
}

/** A user's own overlay: the image, the Installation and the database. */
function overlayOf(cluster: Cluster, database: string): string {
  const folder = scratchFolder();
  cpSync(packageFile('deploy/kubernetes'), join(folder, 'base'), { recursive: true });
  const { kubernetes, ...installation } = installationOf(cluster, {});
  const patchOf = (kind: string, name: string, container: object) => {
    const spec = { template: { spec: { containers: [{ name, imagePullPolicy: 'Never', ...container }] } } };
    return { patch: JSON.stringify({ apiVersion: 'apps/v1', kind, metadata: { name, namespace: SYSTEM }, spec }) };
  };
  const patches = [
    patchOf('Deployment', 'reins', { image: IMAGES.standIn, env: [{ name: 'REINS_DATABASE_URL', value: database }] }),
    patchOf('StatefulSet', 'postgres', {}),
  ];
  writeFiles(folder, {
    'base/installation.yaml': JSON.stringify({ ...installation, kubernetes: { ...kubernetes, kubeconfig: undefined } }),
    'kustomization.yaml': JSON.stringify({ resources: ['base'], patches }),
  });
  return folder;
}

export function describeInCluster(clusterOf: () => Cluster): void {
  it('runs the control plane in the cluster, from the shipped manifests', async () => {
    const cluster = clusterOf();
    const stringData = { 'api-key': KEY, 'secret-key': 'a1'.repeat(32), 'database-password': 'unused' };
    await cluster.call(`POST /api/v1/namespaces/${SYSTEM}/secrets`, { metadata: { name: 'reins' }, stringData });
    await cluster.kubectl(['apply', '--server-side', '-k', overlayOf(cluster, await databaseFor(cluster))]);
    onTestFinished(
      async () => void (await cluster.call(`DELETE /apis/apps/v1/namespaces/${SYSTEM}/deployments/reins`)),
    );

    const url = await reachPod(cluster, 'app.kubernetes.io/name=reins', 7466, SYSTEM);
    const api = await new Api(url, KEY).inNewNamespace();
    const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'c4n4ry' });
    const agent = await api.createAgent('helper', { harnessAuth: { method: 'api_key', source } });
    expect(await api.ended(agent, (await api.ok(`POST ${agent}/deploy`)).id, 180_000)).toMatchObject({
      status: 'succeeded',
    });
    await expect.poll(() => api.status(`GET ${agent}/blocks`)).toBe(200);
    expect((await api.ok(`GET ${agent}/logs`)).lines).toContainEqual(expect.stringContaining('gateway serve'));
    const metrics = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${KEY}` } });
    expect(await metrics.text()).toMatch(/^reins_agent_hooks_live\{.*\} 1$/m);
    await api.ok(`DELETE ${agent}`);
    await expect.poll(() => everything(cluster)).toEqual([]);

    // Pod Security has admitted each Pod, and the service account can do nothing elsewhere.
    const pods = await listOf(cluster, 'Pod', '', SYSTEM);
    expect(pods.map(({ spec }) => spec.containers[0].name).sort()).toEqual(['postgres', 'reins', 'reins']);
    for (const [namespace, verb, resource] of [
      [SYSTEM, 'get', 'secrets'],
      ['default', 'create', 'pods'],
      ['reins-agents', 'patch', 'namespaces'],
      ['reins-agents', 'list', 'secrets'],
    ]) {
      const spec = { user: `system:serviceaccount:${SYSTEM}:reins`, resourceAttributes: { namespace, verb, resource } };
      const { status } = await cluster.call('POST /apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
      expect(status.allowed, `${verb} ${resource} in ${namespace}`).toBe(false);
    }
  }, 600_000);
}
