// The cluster's one node, with real Pods. It has no CSI, no kube-proxy and no DNS, and enforces no NetworkPolicy.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../support/scratch.ts';
import { type Cluster, eventually, program } from './cluster.ts';
import { debian } from './engine-space.ts';
import { IMAGES, type ImageKind, loadImages } from './images.ts';

/** The bridge's own address, from which this process's connections reach a Pod. */
export const NODE_ADDRESS = '10.201.0.1';
const KUBELET_ADDRESS = '10.200.0.1';
const SOCKET = '/run/containerd.sock';
const VOLUMES = 12;

/** The kubelet would write three settings of the whole machine. Plain files that hold what it wants stand over them. */
const SET_UP = `set -e
mkdir lib log && mount --bind lib /var/lib && mount --bind log /var/log
for number in $(seq 0 ${VOLUMES - 1}); do mkdir -p -m 755 /run/volumes/$number; done
ip address add ${KUBELET_ADDRESS}/32 dev lo
for pair in kernel/panic=10 kernel/panic_on_oops=1 vm/overcommit_memory=1; do
  file=$(mktemp -p /run) && echo "\${pair#*=}" >"$file" && mount --bind "$file" "/proc/sys/\${pair%=*}"
done`;

const containerd = () => `version = 2
grpc.address = "${SOCKET}"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGES.pause}"
restrict_oom_score_adj = true
disable_cgroup = true
disable_apparmor = true
cni = { bin_dir = ${JSON.stringify(debian('usr/lib/cni'))}, conf_dir = "/var/lib/cni.d" }`;

const BRIDGE = {
  type: 'bridge',
  bridge: 'cni0',
  isDefaultGateway: true,
  ipam: { type: 'host-local', subnet: '10.201.0.0/24' },
};

const KUBELET = {
  ...{ apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration', address: KUBELET_ADDRESS },
  ...{ containerRuntimeEndpoint: `unix://${SOCKET}`, cgroupDriver: 'cgroupfs', cgroupsPerQOS: false },
  ...{ enforceNodeAllocatable: [], oomScoreAdj: 0, maxOpenFiles: 20_000, protectKernelDefaults: true },
  ...{ makeIPTablesUtilChains: false, resolvConf: '', volumePluginDir: '/run/flex', imageGCHighThresholdPercent: 100 },
  ...{ evictionHard: { 'nodefs.available': '0%', 'imagefs.available': '0%' }, failSwapOn: false },
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
};

const IMAGES_COMMAND = ['ctr', '--address', SOCKET, '--namespace', 'k8s.io', 'images'];

/** Such as `tag` or `rm`, on the node. */
export const images = ({ space }: Cluster, ...args: string[]) => space.run([...IMAGES_COMMAND, ...args]);

export const load = ({ space }: Cluster, ...kinds: ImageKind[]) =>
  loadImages(kinds, space.command([...IMAGES_COMMAND, 'import', '-']));

/** Answers once it is ready, and has these images. */
export async function addNode(cluster: Cluster, ...kinds: ImageKind[]): Promise<void> {
  const { space } = cluster;
  await space.run(['sh', '-c', SET_UP]);
  writeFiles(space.folder, {
    'containerd.toml': containerd(),
    'kubelet.json': JSON.stringify(KUBELET),
    'lib/cni.d/10.conflist': JSON.stringify({ cniVersion: '1.0.0', name: 'pods', plugins: [BRIDGE] }),
  });
  space.start('containerd', ['containerd', '--config', 'containerd.toml']);
  space.start('scheduler', [
    program('kube-scheduler'),
    '--kubeconfig=kubeconfig',
    '--leader-elect=false',
    '--secure-port=0',
  ]);
  await eventually('containerd', () => space.run(['ctr', '--address', SOCKET, 'version']));
  space.start('kubelet', [
    program('kubelet'),
    '--config=kubelet.json',
    '--kubeconfig=kubeconfig',
    `--node-ip=${KUBELET_ADDRESS}`,
  ]);
  await Promise.all([load(cluster, 'pause', ...kinds), addVolumes(cluster)]);
  await eventually('the node', async () => {
    const { items } = await cluster.call('GET /api/v1/nodes');
    return items.length > 0 && !items[0].spec.taints;
  });
}

/** As a provisioner would make them: empty, and root's until the kubelet gives them to a Pod's group. */
async function addVolumes(cluster: Cluster): Promise<void> {
  const anyNode = { nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/os', operator: 'Exists' }] }] };
  for (let number = 0; number < VOLUMES; number++) {
    const path = `/run/volumes/${number}`;
    await cluster.call('POST /api/v1/persistentvolumes', {
      metadata: { name: `volume-${number}` },
      spec: {
        capacity: { storage: '10Gi' },
        accessModes: ['ReadWriteOnce'],
        local: { path },
        nodeAffinity: { required: anyNode },
      },
    });
  }
}

/** Closes the cluster's space. A container that ends with it leaves an empty cgroup, which has its id for a name. */
export async function closeWithNode({ space }: Cluster): Promise<void> {
  const log = existsSync(join(space.folder, 'containerd.log')) ? space.log('containerd') : '';
  const named = [...new Set(log.match(/\b[\da-f]{64}\b/g))].flatMap((id) => ['-o', '-name', id]);
  await space.close();
  const own = ['-type', 'd', '(', '-false', ...named, ')'];
  execFileSync('find', ['/sys/fs/cgroup', '-ignore_readdir_race', '-depth', ...own, '-delete']);
}
