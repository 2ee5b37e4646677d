// An Agent's Pods: the one that serves, and those that run once. All meet Pod Security `restricted`.
import { CONTAINER } from '../../../runtime/launch.ts';
import { manifest } from '../api/kinds.ts';
import type { Cluster } from '../settings.ts';
import { hostOf, metadataOf, nameOf, type Owner } from './names.ts';
import type { Planned } from './plan.ts';

export const ENFORCE = 'pod-security.kubernetes.io/enforce';

/** A Pod that waits for a question ends by itself after this long, if the control plane has died. */
const WAITS_S = 300;

export const restrictedNamespace = (name: string) =>
  manifest('Namespace', { name, labels: { [ENFORCE]: 'restricted' } });

interface Shape {
  readonly args: readonly string[];
  /** Gives it the part's files, Secrets and place. */
  readonly part?: Planned;
  /** Whose volume is its HOME. With none, HOME is empty. */
  readonly volumeOf?: Owner;
  readonly container?: object;
}

function podSpec(cluster: Cluster, { args, part, volumeOf, container }: Shape) {
  const { uid } = CONTAINER;
  const claim = volumeOf && { claimName: nameOf({ agent: volumeOf.agent, role: volumeOf.role }) };
  const bundle = part && [nameOf(part.owner), nameOf(part.owner, 'config')].map((name) => ({ configMap: { name } }));
  const volumes = [
    { name: 'home', mountPath: CONTAINER.home, ...(claim ? { persistentVolumeClaim: claim } : { emptyDir: {} }) },
    { name: 'tmp', mountPath: '/tmp', emptyDir: {} },
    ...(bundle ? [{ name: 'bundle', mountPath: CONTAINER.bundle, projected: { sources: bundle } }] : []),
  ];
  return {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    runtimeClassName: cluster.runtimeClass,
    imagePullSecrets: cluster.imagePullSecrets?.map((name) => ({ name })),
    nodeSelector: part?.isDedicated && part.owner.role === 'gateway' ? cluster.runtime?.gatewayNodeSelector : undefined,
    securityContext: {
      ...{ runAsNonRoot: true, runAsUser: uid, runAsGroup: uid, seccompProfile: { type: 'RuntimeDefault' } },
      // Any other policy would open each owner-only file to the group at every start.
      ...{ fsGroup: uid, fsGroupChangePolicy: 'OnRootMismatch' },
    },
    containers: [
      {
        name: 'agent',
        image: cluster.image,
        imagePullPolicy: cluster.imagePullPolicy,
        // With no `command`, the image's init stays the first process, and reaps orphans.
        args,
        env: [{ name: 'HOME', value: CONTAINER.home }, ...(part ? variablesOf(part, cluster) : [])],
        resources: cluster.resources,
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
        terminationMessagePolicy: 'FallbackToLogsOnError',
        volumeMounts: volumes.map(({ name, mountPath }) => ({ name, mountPath })),
        ...container,
      },
    ],
    volumes: volumes.map(({ mountPath: _mounted, ...volume }) => volume),
  };
}

function variablesOf({ owner, secrets, secretRefs, channels }: Planned, { namespace }: Cluster): object[] {
  const direct = ['localhost', '127.0.0.1', hostOf(owner.agent, 'harness', namespace)].join();
  const proxied = channels && { HTTPS_PROXY: channels.proxyUrl, NO_PROXY: direct, NODE_USE_ENV_PROXY: '1' };
  const refOf = (key: string) => secretRefs?.[key] ?? { name: nameOf(owner), key };
  return [
    ...Object.entries(proxied ?? {}).map(([name, value]) => ({ name, value })),
    ...Object.keys(secrets)
      .sort()
      .map((name) => ({ name, valueFrom: { secretKeyRef: refOf(name) } })),
  ];
}

export function servingPod(part: Planned, cluster: Cluster) {
  const container = {
    ports: [{ name: 'http', containerPort: part.launch.port }],
    readinessProbe: { httpGet: { path: '/readyz', port: CONTAINER.statusPort }, periodSeconds: 2, timeoutSeconds: 5 },
  };
  const { labels } = metadataOf({ ...part.owner, task: 'serve' });
  return {
    metadata: { labels },
    spec: podSpec(cluster, { args: CONTAINER.keep, part, volumeOf: part.owner, container }),
  };
}

function oneOff(owner: Owner, spec: object) {
  const once = { restartPolicy: 'Never', terminationGracePeriodSeconds: 1 };
  return manifest('Pod', metadataOf(owner, owner.task), { spec: { ...spec, ...once } });
}

/** Shows that the image can be had and the policy works there, without touching the Agent's volume. */
export const tryingPod = (part: Planned, cluster: Cluster) =>
  oneOff({ ...part.owner, task: 'try' }, podSpec(cluster, { args: CONTAINER.try, part }));

/** Holds the volume of a part that does not run, so that it can be asked. `nodeName` is where that is attached. */
export function waitingPod(owner: Owner, cluster: Cluster, { part, nodeName }: { part?: Planned; nodeName?: string }) {
  return oneOff(owner, { ...podSpec(cluster, { args: ['sleep', `${WAITS_S}`], part, volumeOf: owner }), nodeName });
}
