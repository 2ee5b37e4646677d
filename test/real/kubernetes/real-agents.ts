// The real OpenClaw and Codex in Pods, through the command line.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PASSWORD } from '../../fleet/support/kubernetes.ts';
import { Machine } from '../../fleet/support/machine.ts';
import { type Cluster, eventually, program } from '../support/cluster.ts';
import { everything, installationOf, listOf, reachGateway } from '../support/cluster-agents.ts';
import { NODE_ADDRESS } from '../support/cluster-node.ts';
import { BLOCKED_ROWS, deployDedicated } from '../support/dedicated-codex.ts';
import { runJourney } from '../support/fleet-journey.ts';
import { IMAGES } from '../support/images.ts';
import { execUser } from './access.ts';

async function serve(cluster: Cluster, namespace: string): Promise<Machine> {
  const machine = new Machine();
  const kubeconfig = cluster.kubeconfig(execUser(cluster.space.folder, cluster.adminToken));
  await machine.serve(installationOf(cluster, kubeconfig, { namespace, image: IMAGES.codex }));
  return machine;
}

async function offer(cluster: Cluster, url: string): Promise<string> {
  await cluster.space.offer(Number(new URL(url).port));
  return url.replace('127.0.0.1', NODE_ADDRESS);
}

/** In the place of the cluster's DNS, it writes the Harness's Service in the hosts file of the Gateway's Pod. */
async function resolveHarness(cluster: Cluster, namespace: string): Promise<void> {
  const [{ metadata, spec }] = await listOf(cluster, 'Service', 'reins/role=harness', namespace);
  const selector = Object.entries(spec.selector).map((pair) => pair.join('='));
  const [harness] = await listOf(cluster, 'Pod', selector.join(), namespace);
  const [gateway] = await listOf(cluster, 'Pod', 'reins/role=gateway', namespace);
  const hosts = join(cluster.space.folder, 'lib/kubelet/pods', gateway.metadata.uid, 'etc-hosts');
  appendFileSync(hosts, `${harness.status.podIP} ${metadata.name}.${namespace}.svc\n`);
}

async function portForward({ space }: Cluster, namespace: string, service: string): Promise<string> {
  const args = ['--kubeconfig=kubeconfig', 'port-forward', '-n', namespace, `service/${service}`, '18789'];
  space.start('forward', [program('kubectl'), ...args]);
  await eventually('kubectl', async () => space.log('forward').includes('Forwarding'));
  return `http://127.0.0.1:${await space.reach('127.0.0.1', 18_789)}`;
}

/** `ready` gives the cluster once it has the image. */
export function describeRealAgents(ready: () => Promise<Cluster>): void {
  it('runs the real OpenClaw, behind a trusted proxy', async () => {
    const [cluster, namespace] = [await ready(), 'journey'];
    await runJourney({
      machine: await serve(cluster, namespace),
      auth: 'api_key',
      modelUrl: (url) => offer(cluster, url),
      async reach({ id }) {
        const url = await reachGateway(cluster, id, namespace);
        const as = (identity: string) => ({ 'x-forwarded-for': '192.0.2.7', 'x-occ-identity': identity });
        expect((await fetch(`${url}/v1/models`, { headers: as('stranger') })).status).toBe(401);
        return { url, headers: as('occ-workspace-files') };
      },
    });
    await expect.poll(() => everything(cluster, namespace)).toEqual([]);
  }, 1_800_000);

  it('runs dedicated Codex, reached with its password through kubectl', async () => {
    const [cluster, namespace] = [await ready(), 'codex'];
    const machine = await serve(cluster, namespace);
    const deployed = await deployDedicated(machine, (url) => offer(cluster, url), { password: PASSWORD });
    await resolveHarness(cluster, namespace);
    const service = new URL(deployed.endpoint).hostname.replace(/\..*/, '');
    await deployed.takeTurn(await portForward(cluster, namespace, service));
    expect(await deployed.blockedRows()).toMatchObject(BLOCKED_ROWS);
    const holders = (await listOf(cluster, 'Secret', '', namespace)).filter(({ data }) => data?.OPENAI_API_KEY);
    expect(holders.map(({ metadata }) => metadata.labels['reins/role'])).toEqual(['harness']);
    await deployed.fleet('delete', 'agent', 'helper');
    await expect.poll(() => everything(cluster, namespace)).toEqual([]);
  }, 900_000);
}
