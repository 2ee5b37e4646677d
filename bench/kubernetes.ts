// Agents applied through `reins fleet serve` to a real API server, with its controllers. No node could hold so many, so
// this process marks each Pod ready as a kubelet would.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../src/fleet/compute/kubernetes/api/client.ts';
import { loadAccess } from '../src/fleet/compute/kubernetes/api/kubeconfig.ts';
import { Mirror } from '../src/fleet/compute/kubernetes/api/mirror.ts';
import { LABEL } from '../src/fleet/compute/kubernetes/objects/names.ts';
import { dataFolder } from '../src/fleet/data-folder.ts';
import { Cluster } from '../test/real/support/cluster.ts';
import { addNamespace, grantAccess, installationOf, pathOf } from '../test/real/support/cluster-agents.ts';
import { REINS, start } from '../test/support/command.ts';
import { writeFiles } from '../test/support/scratch.ts';
import type { Figure } from './measure.ts';
import { atSite, type Site } from './site.ts';

const SIZES = [100, 250, 500];
const IDLE_MS = 15_000;

const READY = {
  phase: 'Running',
  conditions: [{ type: 'Ready', status: 'True' }],
  containerStatuses: [{ name: 'agent', ready: true, restartCount: 0, state: { running: {} } }],
};

const manifestOf = (size: number) => ({
  apiVersion: 'reins/v1alpha1',
  namespace: 'bench',
  secrets: { key: 'dummy-model-key' },
  configurations: { base: { values: { agents: { defaults: { model: 'anthropic/claude-sonnet-5' } } } } },
  agents: Object.fromEntries(
    Array.from({ length: size }, (_, n) => [
      `agent-${n}`,
      { configuration: 'base', harnessAuth: { method: 'api_key', secret: 'key' } },
    ]),
  ),
});

/** By the server's own count. The control plane is the only service account that calls it. */
async function callsSoFar(cluster: Cluster): Promise<number> {
  const counter = /^apiserver_flowcontrol_dispatched_requests_total\{flow_schema="service-accounts".* (\S+)$/m;
  return Number(counter.exec(await cluster.call('GET /metrics'))?.[1]);
}

/** Answers once it has marked that many Pods. */
async function markReady(cluster: Cluster, namespace: string, count: number): Promise<void> {
  const { kubeconfig: file } = installationOf(cluster, cluster.kubeconfig()).kubernetes;
  const pods = new Mirror(new Client(loadAccess({ file }, {}), namespace), 'Pod', LABEL.agent);
  const marked = new Map<string, Promise<unknown>>();
  const enough = new AbortController();
  function changed(agent: string): void {
    const name = pods.of(agent)[0]?.metadata.name;
    if (!name || marked.has(name)) return;
    marked.set(name, cluster.call(`PATCH ${pathOf('Pod', namespace)}/${name}/status`, { status: READY }));
    if (marked.size === count) enough.abort();
  }
  await pods.run({ changed, report: console.error }, enough.signal);
  await Promise.all(marked.values());
}

async function serve(site: Site, name: string) {
  const data = dataFolder(join(site.home, name), {});
  const args = ['fleet', 'serve', '--port', '0', '--data', data.root, '--installation', `${name}.json`];
  const { child, done } = start([...REINS, ...args], site);
  child.stderr?.pipe(process.stderr);
  await Promise.race([once(child.stdout ?? child, 'data'), done]);
  const [url = '', key = ''] = [data.url, data.apiKey].map((file) => readFileSync(file, 'utf8').trim());
  async function call(path: string, body?: object): Promise<string> {
    const init = { method: body ? 'POST' : 'GET', headers: { 'x-api-key': key }, body: JSON.stringify(body) };
    const response = await fetch(url + path, init);
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }
  const live = async () => (await call('/metrics')).match(/^reins_agent_hooks_live\{.*\} 1$/gm)?.length ?? 0;
  return { call, live, stop: () => child.kill() && done };
}

async function measure(site: Site, cluster: Cluster, token: string, size: number) {
  const namespace = `bench-${size}`;
  await addNamespace(cluster, namespace);
  await cluster.kubectl([
    'create',
    'rolebinding',
    'reins',
    '-n',
    namespace,
    '--clusterrole=cluster-admin',
    '--serviceaccount=reins-system:reins',
  ]);
  const installation = installationOf(cluster, cluster.kubeconfig({ token }), { namespace });
  writeFiles(site.cwd, { [`${namespace}.json`]: JSON.stringify(installation) });
  let plane = await serve(site, namespace);
  const callsDuring = async (work: () => Promise<unknown>) => {
    const before = await callsSoFar(cluster);
    const startedAt = performance.now();
    await work();
    return { ms: performance.now() - startedAt, calls: (await callsSoFar(cluster)) - before };
  };
  try {
    const applied = await callsDuring(async () => {
      await Promise.all([plane.call('/apply', manifestOf(size)), markReady(cluster, namespace, size)]);
      while ((await plane.live()) < size) await sleep(100);
    });
    if (size !== SIZES.at(-1)) return { size, applied };
    const idle = await callsDuring(() => sleep(IDLE_MS));
    await plane.stop();
    const restarted = await callsDuring(async () => {
      plane = await serve(site, namespace);
      await sleep(IDLE_MS);
      if ((await plane.live()) < size) throw new Error('A restart lost an Agent.');
    });
    return { size, applied, idle, restarted };
  } finally {
    await plane.stop();
  }
}

export function kubernetes(): Promise<Figure[]> {
  return atSite(async (site) => {
    const cluster = await Cluster.open();
    try {
      const token = await grantAccess(cluster);
      const figures: Figure[] = [];
      let firstEach: number | undefined;
      for (const size of SIZES) {
        const { applied, idle, restarted } = await measure(site, cluster, token, size);
        const each = applied.ms / size;
        firstEach ??= each;
        const growth = { of: `times that of ${SIZES[0]}`, value: each / firstEach, atMost: 1.5 };
        figures.push(
          {
            name: `${size} Agents, until all are ready`,
            ms: applied.ms,
            ratio: { of: 'API calls each', value: applied.calls / size },
          },
          { name: `each of ${size}`, ms: each, ratio: growth },
        );
        for (const [name, window] of Object.entries({ idle, 'restarted, then idle': restarted })) {
          const ratio = window && { of: 'API calls in all', value: window.calls, atMost: 10 };
          if (window) figures.push({ name: `${size} Agents, ${name}`, ms: window.ms, ratio });
        }
      }
      return figures;
    } finally {
      await cluster.space.close();
    }
  });
}
