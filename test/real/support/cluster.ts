// A real Kubernetes in namespaces of its own: etcd, the API server and the controllers, and if asked a node.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../../support/scratch.ts';
import { EngineSpace } from './engine-space.ts';
import { pinned } from './programs.ts';

type Sent = ReturnType<typeof JSON.parse>;

/** The address of the Service `kubernetes`. With no kube-proxy, the API server itself listens there. */
const API_ADDRESS = '10.96.0.1';
const ETCD = 'http://127.0.0.1:2379';
const CONTROLLERS = [
  ...['deployment', 'replicaset', 'statefulset', 'garbagecollector', 'resourcequota', 'serviceaccount'],
  ...['root-ca-cert-publisher', 'persistentvolume-binder', 'pvc-protection', 'pv-protection', 'nodelifecycle'],
];

export const program = (name: string) => pinned(`kubernetes/bin/${name}`);

/** The first result of `look` that is truthy. */
export async function eventually<Result>(what: string, look: () => Promise<Result>): Promise<NonNullable<Result>> {
  let cause: unknown;
  for (const giveUpAt = Date.now() + 180_000; Date.now() < giveUpAt; await sleep(100)) {
    const result = await look().catch((failure) => {
      cause = failure;
    });
    if (result) return result;
  }
  throw new Error(`Still waiting for ${what}.`, { cause });
}

export class Cluster {
  readonly space: EngineSpace;
  /** The API server's port on this process's loopback. */
  readonly port: number;
  readonly adminToken = randomUUID();

  private constructor(space: EngineSpace, port: number) {
    this.space = space;
    this.port = port;
  }

  /** Closing its space ends it. */
  static async open(): Promise<Cluster> {
    const space = await EngineSpace.open();
    const cluster = new Cluster(space, await space.reach(API_ADDRESS, 443));
    await cluster.#start().catch(async (failure) => {
      await space.close();
      throw failure;
    });
    return cluster;
  }

  get caFile(): string {
    return join(this.space.folder, 'certs/apiserver.crt');
  }

  /** By default the administrator's, for this process. */
  kubeconfig(user: object = { token: this.adminToken }, server = `https://127.0.0.1:${this.port}`) {
    return {
      ...{ apiVersion: 'v1', kind: 'Config', 'current-context': 'test' },
      clusters: [
        { name: 'test', cluster: { server, 'tls-server-name': 'kubernetes', 'certificate-authority': this.caFile } },
      ],
      users: [{ name: 'test', user }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    };
  }

  kubectl(args: readonly string[], input?: string): Promise<string> {
    return this.space.run([program('kubectl'), '--kubeconfig', 'kubeconfig', ...args], input);
  }

  /** As the administrator, such as `GET /api/v1/nodes`. A PATCH merges. Throws with the server's message. */
  async call(at: string, body?: object): Promise<Sent> {
    const [method, path] = at.split(' ');
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${this.adminToken}`, 'content-type': type };
    const options = {
      host: '127.0.0.1',
      servername: 'kubernetes',
      port: this.port,
      method,
      path,
      headers,
      ca: readFileSync(this.caFile),
    };
    return new Promise((resolve, reject) => {
      request(options, async (response) => {
        const answer = await text(response).catch(String);
        if (Number(response.statusCode) >= 300) reject(new Error(answer));
        else resolve(response.headers['content-type'] === 'application/json' ? JSON.parse(answer) : answer);
      })
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  }

  async #start(): Promise<void> {
    const { space } = this;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFiles(space.folder, {
      'accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }),
      'tokens.csv': `${this.adminToken},admin,1,"system:masters"\n`,
      kubeconfig: JSON.stringify(this.kubeconfig(undefined, `https://${API_ADDRESS}`)),
    });
    await space.run(['ip', 'address', 'add', `${API_ADDRESS}/32`, 'dev', 'lo']);
    // In /run, which is memory.
    space.start('etcd', [
      program('etcd'),
      '--data-dir=/run/etcd',
      `--listen-client-urls=${ETCD}`,
      `--advertise-client-urls=${ETCD}`,
    ]);
    space.start('apiserver', [
      ...[program('kube-apiserver'), `--etcd-servers=${ETCD}`, '--cert-dir=certs', '--secure-port=443'],
      ...[`--bind-address=${API_ADDRESS}`, `--advertise-address=${API_ADDRESS}`, '--endpoint-reconciler-type=none'],
      ...['--token-auth-file=tokens.csv', '--authorization-mode=RBAC', '--service-cluster-ip-range=10.96.0.0/24'],
      ...['--service-account-key-file=accounts.key', '--service-account-signing-key-file=accounts.key'],
      ...['--service-account-issuer=https://kubernetes.default.svc', '--kubelet-preferred-address-types=InternalIP'],
      // This etcd is too old for it.
      '--feature-gates=WatchList=false',
    ]);
    await eventually('the API server', () => this.call('GET /readyz'));
    space.start('controllers', [
      ...[program('kube-controller-manager'), '--kubeconfig=kubeconfig', '--leader-elect=false', '--secure-port=0'],
      ...[`--controllers=${CONTROLLERS}`, `--root-ca-file=${this.caFile}`, '--flex-volume-plugin-dir=/run/flex'],
      ...['--kube-api-qps=500', '--kube-api-burst=500'],
    ]);
  }
}
