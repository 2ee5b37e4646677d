// What `fleet render` prints, applied to the real API server and read back. The driver makes the same objects.
import { expect, it } from 'vitest';
import { type Sent, valuesOf } from '../../fleet/support/api.ts';
import { INSTALLATION, manifestOf, PASSWORD, render, SOUL } from '../../fleet/support/kubernetes.ts';
import type { Cluster } from '../support/cluster.ts';
import { addNamespace, installationOf, listOf, pathOf, reachGateway } from '../support/cluster-agents.ts';

const inNamespace = (name: string) => ({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } });
const tcp = (port: number) => [{ protocol: 'TCP', port }];
const DNS = { to: [inNamespace('kube-system')], ports: [...tcp(53), { protocol: 'UDP', port: 53 }] };
const PUBLIC_HTTPS = {
  to: [
    { ipBlock: { cidr: '0.0.0.0/0', except: expect.arrayContaining(['10.0.0.0/8', '169.254.0.0/16']) } },
    { ipBlock: { cidr: '2000::/3' } },
  ],
  ports: tcp(443),
};

async function applyRendered(cluster: Cluster, manifest: object, installation: object): Promise<string> {
  const { status, stdout, stderr } = await render(manifest, installation);
  expect(status, stderr).toBe(0);
  await cluster.kubectl(['apply', '--server-side', '--warnings-as-errors', '-f', '-'], stdout);
  return stdout;
}

export function describeObjects(clusterOf: () => Cluster): void {
  it('runs a rendered Agent once its Secrets are made', async () => {
    const [cluster, namespace] = [clusterOf(), 'gitops'];
    await addNamespace(cluster, namespace);
    const manifest = manifestOf({}, { ...valuesOf(), gateway: { auth: { token: '${ON}' } } });
    const installation = installationOf(cluster, {}, { namespace });
    const { stdout } = await render(manifest, installation);
    for (const [, name, value] of stdout.matchAll(/^# {3}(\S+): (.+)$/gm)) {
      await cluster.call(`POST ${pathOf('Secret', namespace)}`, { metadata: { name }, stringData: { value } });
    }
    await applyRendered(cluster, manifest, installation);
    const [{ metadata }] = await listOf(cluster, 'Deployment', '', namespace);
    const url = await reachGateway(cluster, metadata.labels['reins/agent'], namespace);
    const { env, blocked }: Sent = await (
      await fetch(url, { method: 'POST', body: 'git push --force origin main' })
    ).json();
    expect([blocked, env.ANTHROPIC_API_KEY, env.ON]).toEqual([true, 'the Secret model-key', 'the Secret bound']);
    expect(Buffer.from(await (await fetch(`${url}/soul`)).arrayBuffer()).toString()).toBe(SOUL);
    await cluster.call(`DELETE ${pathOf('Deployment', namespace)}`);

    const [own, all] = await listOf(cluster, 'NetworkPolicy', '', namespace).then((policies) =>
      policies.sort((one, other) => Object.keys(other.spec).length - Object.keys(one.spec).length),
    );
    const policyTypes = ['Ingress', 'Egress'];
    expect(all.spec).toEqual({
      podSelector: { matchLabels: { 'app.kubernetes.io/managed-by': 'reins' } },
      policyTypes,
    });
    const [cidr] = installation.network.gatewayTrustedProxyCidrs;
    expect(own.spec.ingress).toEqual([{ from: [{ ipBlock: { cidr } }], ports: tcp(18_789) }]);
    expect(own.spec.egress).toEqual([DNS, PUBLIC_HTTPS]);
    const config = (await listOf(cluster, 'ConfigMap', '', namespace)).find(({ data }) => data['config.json']);
    expect(JSON.parse(config.data['config.json']).gateway).toEqual({
      ...{ mode: 'local', bind: 'lan', port: 18_789, trustedProxies: [cidr], allowRealIpFallback: true },
      auth: {
        mode: 'trusted-proxy',
        identityScopes: { 'occ-workspace-files': ['operator.admin'] },
        trustedProxy: {
          userHeader: 'x-occ-identity',
          allowLoopback: false,
          allowUsers: ['occ-workspace-files'],
          requiredHeaders: [],
        },
      },
    });
  });

  it('gives the model key and the way out to the Harness alone, and channels to the Gateway', async () => {
    const [cluster, namespace] = [clusterOf(), 'dedicated'];
    await addNamespace(cluster, namespace);
    const values = {
      agents: { defaults: { model: 'codex/gpt-5.5' } },
      models: { providers: { codex: { agentRuntime: { id: 'codex' } } } },
      channels: { slack: { botToken: '${ON}' } },
      gateway: { auth: { password: PASSWORD } },
    };
    const channels = { proxyUrl: 'http://squid.proxy.svc:3128', to: { namespace: 'proxy' }, port: 3128 };
    await applyRendered(cluster, manifestOf({ executionMode: 'dedicated', state: 'stopped' }, values), {
      ...INSTALLATION,
      kubernetes: { ...INSTALLATION.kubernetes, namespace, storageClass: 'none' },
      runtime: { gatewayNodeSelector: { pool: 'gateways' }, channels },
      gatewayRouting: { namespace: 'ingress', podLabels: { app: 'envoy' } },
    });
    const partOf = async (role: string) => {
      const one = async (kind: 'Deployment' | 'NetworkPolicy' | 'Service') =>
        (await listOf(cluster, kind, `reins/role=${role}`, namespace))[0].spec;
      const [{ template }, policy, service] = [
        await one('Deployment'),
        await one('NetworkPolicy'),
        await one('Service'),
      ];
      const variables = template.spec.containers[0].env.map(({ name }: Sent) => name);
      return { template, policy, service, variables, peer: [{ podSelector: policy.podSelector }] };
    };
    const [gateway, harness] = [await partOf('gateway'), await partOf('harness')];

    expect(harness.variables).toEqual(['HOME', 'APP_SERVER_TOKEN', 'OPENAI_API_KEY']);
    const proxied = ['HTTPS_PROXY', 'NO_PROXY', 'NODE_USE_ENV_PROXY'];
    expect(gateway.variables).toEqual(['HOME', ...proxied, 'APP_SERVER_TOKEN', 'ON', PASSWORD.id]);
    expect([gateway, harness].map(({ template }) => template.spec.nodeSelector)).toEqual([
      { pool: 'gateways' },
      undefined,
    ]);
    expect(harness.policy.ingress).toEqual([{ from: gateway.peer, ports: tcp(18_790) }]);
    expect(harness.policy.egress).toEqual([DNS, PUBLIC_HTTPS]);
    const envoy = { ...inNamespace('ingress'), podSelector: { matchLabels: { app: 'envoy' } } };
    expect(gateway.policy.ingress).toEqual([{ from: [envoy], ports: tcp(18_789) }]);
    expect(gateway.policy.egress).toEqual([
      DNS,
      { to: harness.peer, ports: tcp(18_790) },
      { to: [inNamespace('proxy')], ports: tcp(3128) },
    ]);

    // A Deployment is accepted whatever its template holds. Only a Pod shows what Pod Security says.
    const dryRun = (spec: object) =>
      cluster.call(`POST ${pathOf('Pod', namespace)}?dryRun=All`, { metadata: { name: 'a' }, spec });
    for (const { template, policy, service } of [gateway, harness]) {
      expect(template.metadata.labels).toMatchObject({ ...policy.podSelector.matchLabels, ...service.selector });
      const { spec } = await dryRun(template.spec);
      expect(spec.volumes.map(({ name }: Sent) => name)).toEqual(['home', 'tmp', 'bundle']);
      await expect(dryRun({ ...template.spec, securityContext: {} })).rejects.toThrow('violates PodSecurity');
    }
  });
}
