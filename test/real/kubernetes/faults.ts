// A cluster that refuses, throttles or goes away, while one Agent serves.
import { expect, it, onTestFinished } from 'vitest';
import { openInstallation } from '../../../src/fleet/admission/index.ts';
import { ComputeOutage } from '../../../src/fleet/compute/driver.ts';
import { KINDS } from '../../../src/fleet/compute/kubernetes/api/kinds.ts';
import { type Sent, startPlane, valuesOf } from '../../fleet/support/api.ts';
import { askGateway } from '../../fleet/support/machine.ts';
import type { Cluster } from '../support/cluster.ts';
import {
  addNamespace,
  everything,
  installationOf,
  listOf,
  openDriver,
  pathOf,
  reachGateway,
} from '../support/cluster-agents.ts';
import { images } from '../support/cluster-node.ts';
import { startProxy } from '../support/cluster-proxy.ts';
import { IMAGES } from '../support/images.ts';

const PATIENCE_MS = 120_000;

/** It makes no Pod, and adopts none. */
function pausedCopy({ template }: Sent) {
  const labels = { paused: 'yes' };
  return { paused: true, selector: { matchLabels: labels }, template: { ...template, metadata: { labels } } };
}

/** A control plane with a namespace of its own, and an Agent that is not yet deployed. */
async function planeOn(cluster: Cluster, kubeconfig: object, own: { namespace: string } & Record<string, unknown>) {
  const reported: unknown[] = [];
  const report = (failure: unknown) => reported.push(failure);
  const installation = installationOf(cluster, kubeconfig, own);
  const driver = await openDriver(installation, report);
  const timing = { pollMs: 100, readyWithinMs: PATIENCE_MS };
  const { api } = await startPlane({ driver, installation: openInstallation(installation), report, timing });
  const { ref: source } = await api.ok('POST ~/secrets', { name: 'model', value: 'c4n4ry' });
  const agent = await api.createAgent('helper', { harnessAuth: { method: 'api_key', source } });
  const deploy = async () => api.ended(agent, (await api.ok(`POST ${agent}/deploy`)).id, PATIENCE_MS);
  return { api, agent, ref: await api.ok(`GET ${agent}`), driver, reported, deploy };
}

export function describeFaults(clusterOf: () => Cluster): void {
  it('keeps an Agent serving while the cluster refuses, throttles or is gone', async () => {
    const [cluster, namespace, image] = [clusterOf(), 'faults', 'reins.test/fleeting:1'];
    await images(cluster, 'tag', IMAGES.standIn, image);
    const proxy = await startProxy(cluster);
    onTestFinished(proxy.cut);
    const kubeconfig = cluster.kubeconfig(undefined, proxy.url);
    const { api, agent, ref, driver, reported, deploy } = await planeOn(cluster, kubeconfig, { namespace, image });
    const lists = () => proxy.calls.filter(({ url }) => url.includes('limit=')).length;

    // A short throttle is waited out, for as long as the server asks.
    await expect.poll(proxy.openWatches).toBe(2);
    Object.assign(proxy.faults, { throttled: 1, retryAfter: 2 });
    const before = proxy.calls.length;
    expect(await deploy()).toMatchObject({ status: 'succeeded' });
    const [refused, repeated] = proxy.calls.slice(before).filter(({ url }) => !url.includes('watch=true'));
    expect(repeated?.url).toBe(refused?.url);
    expect(Number(repeated?.at) - Number(refused?.at)).toBeGreaterThanOrEqual(1990);
    const url = await reachGateway(cluster, ref.id, namespace);
    const { run } = await askGateway(url);

    // Its Pod has no token, and a first process that reaps.
    const [{ metadata: pod }] = await listOf(cluster, 'Pod', '', namespace);
    const look = '(sleep 0 &); sleep 1; ls /var/run/secrets 2>&1; cat /proc/1/comm; ps -o stat | grep -c Z; id -u';
    const seen = await cluster.kubectl(['exec', '-n', namespace, pod.name, '--', 'sh', '-c', look]);
    expect(seen.trim().split('\n')).toEqual([expect.stringContaining('No such file'), 'tini', '0', '1000']);

    // Status costs no call, and a watch that ends goes on from where it was.
    await expect.poll(proxy.openWatches).toBe(2);
    const [calls, listed] = [proxy.calls.length, lists()];
    for (let asked = 0; asked < 20; asked++) expect(await driver.status(ref)).toMatchObject({ state: 'ready' });
    proxy.endWatches();
    await expect.poll(() => proxy.calls.length).toBeGreaterThanOrEqual(calls + 2);
    expect(proxy.calls.slice(calls).filter(({ url }) => !url.includes('watch=true'))).toEqual([]);

    // What changed before a watch expired is found by a new list.
    await expect.poll(proxy.openWatches).toBe(2);
    proxy.faults.isDeaf = true;
    const [{ spec }] = await listOf(cluster, 'Deployment', '', namespace);
    const missed = { metadata: { name: 'missed', labels: { 'reins/agent': 'missed' } }, spec: pausedCopy(spec) };
    await cluster.call(`POST ${pathOf('Deployment', namespace)}`, missed);
    const stateOfMissed = async () => (await driver.status({ id: 'missed', namespaceId: '' })).state;
    expect(await stateOfMissed()).toBe('stopped');
    proxy.endWatches({ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } });
    proxy.faults.isDeaf = false;
    await expect.poll(stateOfMissed).toBe('starting');
    await expect.poll(lists).toBe(listed + 2);
    await cluster.call(`DELETE ${pathOf('Deployment', namespace)}/missed`);
    await expect.poll(stateOfMissed).toBe('stopped');
    expect(reported).toEqual([]);

    // An image that is gone is found before anything is stopped.
    await images(cluster, 'rm', image);
    expect(await deploy()).toMatchObject({ error: { code: 'IMAGE_UNAVAILABLE' }, warnings: [] });
    await images(cluster, 'tag', IMAGES.standIn, image);

    // With no room for a second Pod, a deploy is refused by name.
    const quotas = `/api/v1/namespaces/${namespace}/resourcequotas`;
    await cluster.call(`POST ${quotas}`, { metadata: { name: 'small' }, spec: { hard: { pods: '1' } } });
    await expect.poll(() => cluster.call(`GET ${quotas}/small`)).toMatchObject({ status: { used: { pods: '1' } } });
    expect(await deploy()).toMatchObject({ error: { code: 'QUOTA_EXCEEDED' }, warnings: [] });
    await cluster.call(`DELETE ${quotas}/small`);
    await expect.poll(async () => (await listOf(cluster, 'Deployment', '', namespace)).length).toBe(1);

    // A long throttle and a lost server each have a name, and give no stale status.
    Object.assign(proxy.faults, { throttled: 1, retryAfter: 6 });
    const throttled = { status: 503, error: { message: expect.stringContaining('throttling') } };
    expect(await api.send(`GET ${agent}/logs`)).toMatchObject(throttled);
    proxy.cut();
    await api.until(agent, { runtime: { state: 'unknown', error: { message: expect.stringContaining('ECONN') } } });
    await api.setValues(agent, valuesOf('second'));
    const { id: revisionId } = await api.ok(`POST ${agent}/deploy`);
    await api.until(`${agent}/deployments/${revisionId}`, { progress: 'preparing' });
    expect(await askGateway(url)).toMatchObject({ run, behaviour: 'serve' });
    await proxy.mend();
    expect(await api.ended(agent, revisionId, PATIENCE_MS)).toMatchObject({ status: 'succeeded' });
    expect(reported.filter((failure) => !(failure instanceof ComputeOutage))).toEqual([]);

    await api.ok(`DELETE ${agent}`);
    await expect.poll(() => everything(cluster, namespace), { timeout: PATIENCE_MS }).toEqual([]);
  }, 900_000);

  it('names what stops a first deploy, and leaves no Pod', async () => {
    const [cluster, namespace] = [clusterOf(), 'refusals'];
    await addNamespace(cluster, namespace);
    const roles = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
    const every = { apiGroups: ['*'], verbs: ['*'] };
    const allBut = (withheld: string) => ({
      rules: [
        { ...every, resources: Object.values(KINDS).flatMap(([, plural]) => (plural === withheld ? [] : [plural])) },
      ],
    });
    await cluster.call(`POST ${roles}/roles`, { metadata: { name: 'limited' }, ...allBut('services') });
    const binding = { roleRef: { kind: 'Role', name: 'limited' }, subjects: [{ kind: 'User', name: 'limited' }] };
    await cluster.call(`POST ${roles}/rolebindings`, { metadata: { name: 'limited' }, ...binding });
    const kubeconfig = cluster.kubeconfig({ token: cluster.adminToken, as: 'limited' });
    const { deploy } = await planeOn(cluster, kubeconfig, { namespace, image: 'reins.test/missing:1' });

    const forbidden = { code: 'COMPUTE_FORBIDDEN', message: expect.stringContaining('patch services') };
    expect(await deploy()).toMatchObject({ error: forbidden });
    await cluster.call(`PATCH ${roles}/roles/limited`, { rules: [{ ...every, resources: ['*'] }] });
    expect(await deploy()).toMatchObject({ error: { code: 'IMAGE_UNAVAILABLE' } });
    const quota = { metadata: { name: 'none' }, spec: { hard: { pods: '0' } } };
    await cluster.call(`POST /api/v1/namespaces/${namespace}/resourcequotas`, quota);
    expect(await deploy()).toMatchObject({ error: { code: 'QUOTA_EXCEEDED' } });
    expect(await listOf(cluster, 'Pod', '', namespace)).toEqual([]);
  });
}
