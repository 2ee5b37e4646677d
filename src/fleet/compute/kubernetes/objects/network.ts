// Who reaches an Agent's Pods, and what those reach. All else is denied.
import { CONTAINER } from '../../../runtime/launch.ts';
import { manifest } from '../api/kinds.ts';
import type { Cluster, Peer } from '../settings.ts';
import { labelsOf, MANAGED, metadataOf } from './names.ts';
import type { Planned } from './plan.ts';

const BOTH_WAYS = ['Ingress', 'Egress'];
const NOT_PUBLIC = ['10.0.0.0/8', '100.64.0.0/10', '169.254.0.0/16', '172.16.0.0/12', '192.168.0.0/16'];
const PUBLIC = [{ ipBlock: { cidr: '0.0.0.0/0', except: NOT_PUBLIC } }, { ipBlock: { cidr: '2000::/3' } }];

const tcp = (port: number) => [{ protocol: 'TCP', port }];

function selected(peer: Peer): object {
  if ('cidr' in peer) return { ipBlock: peer };
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': peer.namespace } };
  return { namespaceSelector, ...(peer.podLabels && { podSelector: { matchLabels: peer.podLabels } }) };
}

const ranges = (cidrs: readonly string[] = []) => cidrs.map((cidr) => selected({ cidr }));

export function defaultDeny() {
  const spec = { podSelector: { matchLabels: MANAGED }, policyTypes: BOTH_WAYS };
  return manifest('NetworkPolicy', { name: 'reins-default-deny', labels: MANAGED }, { spec });
}

export function networkPolicy({ owner, launch, isDedicated, channels }: Planned, cluster: Cluster) {
  const { network, gatewayRouting } = cluster;
  const { agent, revision, role } = owner;
  const isGateway = role === 'gateway';
  const other = [
    { podSelector: { matchLabels: labelsOf({ agent, revision, role: isGateway ? 'harness' : 'gateway' }) } },
  ];
  const proxy = gatewayRouting ? [selected(gatewayRouting)] : ranges(network.gatewayTrustedProxyCidrs);
  const ingress = [
    { from: isGateway ? proxy : other, ports: tcp(launch.port) },
    { from: ranges(network.pluginStatusProxySourceCidrs), ports: tcp(CONTAINER.statusPort) },
  ];
  const egress = [
    { to: [selected(cluster.dns)], ports: [...tcp(53), { protocol: 'UDP', port: 53 }] },
    isGateway && isDedicated ? { to: other, ports: tcp(CONTAINER.ports.harness) } : { to: PUBLIC, ports: tcp(443) },
    ...[...cluster.egress, ...(channels ? [channels] : [])].map(({ to, port }) => ({
      to: [selected(to)],
      ports: tcp(port),
    })),
  ];
  const spec = {
    podSelector: { matchLabels: labelsOf({ agent, revision, role }) },
    policyTypes: BOTH_WAYS,
    // A rule with no source would let in every source.
    ingress: ingress.filter(({ from }) => from.length > 0),
    egress,
  };
  return manifest('NetworkPolicy', metadataOf(owner), { spec });
}

/** It is headless: one Pod needs no balancing, and so no Agent takes a cluster address. */
export function service({ owner: { revision: _any, ...owner }, launch }: Planned) {
  const selector = labelsOf({ agent: owner.agent, role: owner.role, task: 'serve' });
  const spec = { clusterIP: 'None', selector, ports: [{ name: 'http', port: launch.port }] };
  return manifest('Service', metadataOf(owner), { spec });
}
