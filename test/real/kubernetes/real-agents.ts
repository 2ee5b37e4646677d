// The real OpenClaw and Codex in Pods, through the command line.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startScriptedModel } from '../../../src/hosts/rehearsal/scripted-model.ts';
import { PASSWORD } from '../../fleet/support/kubernetes.ts';
import { Machine } from '../../fleet/support/machine.ts';
import { type Cluster, eventually, program } from '../support/cluster.ts';
import { everything, installationOf, listOf, reachGateway } from '../support/cluster-agents.ts';
import { NODE_ADDRESS } from '../support/cluster-node.ts';
import {
  DEDICATED_SCRIPTS,
  dedicatedValues,
  expectGoverned,
  MODEL_KEY,
  WORKSPACE_FILES,
} from '../support/dedicated-codex.ts';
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
    const model = await startScriptedModel(DEDICATED_SCRIPTS);
    onTestFinished(model.close);
    const machine = await serve(cluster, namespace);
    const fleet = async (...args: string[]) => {
      const { status, stdout, stderr } = await machine.fleet(args, { MODEL_KEY });
      expect(status, status ? stderr + (await machine.fleet(['logs', 'coder'])).stdout : '').toBe(0);
      return stdout.trim();
    };
    const { gateway, ...values } = dedicatedValues(await offer(cluster, model.url));
    const harnessAuth = { method: 'api_key', secret: 'model' };
    const manifest = {
      ...{ apiVersion: 'reins/v1alpha1', namespace, secrets: { model: { env: 'MODEL_KEY' } } },
      configurations: { base: { values: { ...values, gateway: { ...gateway, auth: { password: PASSWORD } } } } },
      agents: {
        coder: {
          configuration: 'base',
          executionMode: 'dedicated',
          harnessAuth,
          initialWorkspaceFiles: WORKSPACE_FILES,
        },
      },
    };
    machine.write({ 'fleet.yaml': JSON.stringify(manifest) });
    await fleet('apply', '-f', 'fleet.yaml');
    await resolveHarness(cluster, namespace);

    const { runtime } = JSON.parse(await fleet('get', 'agent', 'coder', '--json'));
    const url = await portForward(cluster, namespace, new URL(runtime.endpoint).hostname.replace(/\..*/, ''));
    await expectGoverned({ url, headers: { authorization: `Bearer ${await fleet('token', 'coder')}` } }, model);
    const blocked = (await fleet('audit', '--verdict', 'blocked', '--json')).split('\n');
    expect(blocked.map((row) => JSON.parse(row).agent)).toEqual(['codex', 'openclaw']);
    expect(await fleet('logs', 'coder')).toContain('harness: reins: starting');
    const holders = (await listOf(cluster, 'Secret', '', namespace)).filter(({ data }) => data?.OPENAI_API_KEY);
    expect(holders.map(({ metadata }) => metadata.labels['reins/role'])).toEqual(['harness']);
    await fleet('delete', 'agent', 'coder');
    await expect.poll(() => everything(cluster, namespace)).toEqual([]);
  }, 900_000);
}
