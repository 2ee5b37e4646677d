// How an Agent stands, from its Deployments and Pods alone.
import { refusalIn } from '../../runtime/keeper-exit.ts';
import { CONTAINER } from '../../runtime/launch.ts';
import { standingOfAll } from '../../runtime/standing.ts';
import type { Failure } from '../../views.ts';
import type { Observed } from '../driver.ts';
import type { Condition, ContainerState, Stored } from './api/kinds.ts';
import { admissionFailure } from './api/refusals.ts';
import { ANNOTATION, hostOf, type Owner, ownerOf } from './objects/names.ts';

export type Pod = Stored<'Pod'>;

/** All that the cluster runs for one Agent. */
export interface Held {
  readonly deployments: readonly Stored<'Deployment'>[];
  readonly pods: readonly Pod[];
}

const NO_IMAGE = {
  code: 'IMAGE_UNAVAILABLE',
  message: 'The node cannot get the image. Check kubernetes.image and imagePullSecrets.',
};
const NO_NODE = {
  code: 'UNSCHEDULABLE',
  message: 'No node can take its Pod, for lack of room, of a label or of a volume.',
};
const NO_POD = {
  code: 'POD_NOT_CREATED',
  message: "The cluster makes no Pod for it. Its Deployment's events say why.",
};
const NO_CONTAINER = { code: 'RUNTIME_START_FAILED', message: "Its container cannot start. Its Pod's events say why." };
const NO_MEMORY = { code: 'OUT_OF_MEMORY', message: 'It used more memory than kubernetes.resources allows.' };

/** By the reason for which a container waits or has ended. The kubelet has tried, and failed for good or backs off. */
const FAILURES = new Map<string | undefined, Failure>([
  ...['ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'].map((reason) => [reason, NO_IMAGE] as const),
  ...['RunContainerError', 'StartError'].map((reason) => [reason, NO_CONTAINER] as const),
  ['OOMKilled', NO_MEMORY],
]);

/** These may pass by themselves. */
const HINDRANCES = new Map<string | undefined, Failure>([
  ['ErrImagePull', NO_IMAGE],
  ['CreateContainerConfigError', NO_CONTAINER],
  ['CreateContainerError', NO_CONTAINER],
  ['Unschedulable', NO_NODE],
]);

const conditionOf = (object: { status?: { conditions?: readonly Condition[] } }, type: string) =>
  object.status?.conditions?.find((condition) => condition.type === type);

export const containerOf = (pod: Pod | undefined) => pod?.status?.containerStatuses?.[0];

export const hasEnded = ({ status }: Pod) => status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const isRunning = (pod: Pod | undefined) => Boolean(containerOf(pod)?.state?.running);

/** The newest Pod that has these labels and is not being deleted. */
export function podOf(pods: readonly Pod[], wanted: Partial<Owner>): Pod | undefined {
  const keys = Object.keys(wanted) as (keyof Owner)[];
  return pods
    .filter((pod) => !pod.metadata.deletionTimestamp && keys.every((key) => ownerOf(pod)[key] === wanted[key]))
    .sort((one, other) => one.metadata.creationTimestamp.localeCompare(other.metadata.creationTimestamp))
    .at(-1);
}

function failureIn({ waiting, terminated }: ContainerState = {}): Failure | undefined {
  const refusal = terminated && refusalIn(terminated.exitCode, terminated.message ?? '');
  return refusal ?? FAILURES.get((waiting ?? terminated)?.reason);
}

export function failureOf(pod: Pod): Failure | undefined {
  return failureIn(containerOf(pod)?.state) ?? failureIn(containerOf(pod)?.lastState);
}

/** What keeps its container from starting. */
export function hindranceOf(pod: Pod): Failure | undefined {
  return HINDRANCES.get(containerOf(pod)?.state?.waiting?.reason ?? conditionOf(pod, 'PodScheduled')?.reason);
}

function standingOfPod(pod: Pod): Observed {
  const { ready, state, restartCount: restarts = 0 } = containerOf(pod) ?? {};
  // The container's own word stays as it was when its node is lost.
  if (ready && conditionOf(pod, 'Ready')?.status === 'True') return { state: 'ready', restarts };
  const failure = failureOf(pod);
  const isFailing = failure || restarts > 0 || state?.terminated || hasEnded(pod);
  return isFailing
    ? { state: 'failing', restarts, failure }
    : { state: 'starting', restarts, failure: hindranceOf(pod) };
}

function standingWithoutPod(deployment: Stored<'Deployment'>): Observed {
  const fault = conditionOf(deployment, 'ReplicaFailure');
  const failure = admissionFailure(fault?.message);
  return failure ? { state: 'failing', failure } : { state: 'starting', failure: fault && NO_POD };
}

export function standingOf({ deployments, pods }: Held, namespace: string): Observed {
  const started = deployments.filter(({ spec, metadata }) => spec.replicas > 0 && !metadata.deletionTimestamp);
  if (started.length < Number(started[0]?.metadata.annotations?.[ANNOTATION.parts])) return { state: 'stopped' };
  return standingOfAll(
    started.map((deployment) => {
      const { agent, role, revision } = ownerOf(deployment);
      const pod = podOf(pods, { role, revision, task: 'serve' });
      return {
        ...(pod ? standingOfPod(pod) : standingWithoutPod(deployment)),
        revisionId: revision,
        policyDigest: deployment.metadata.annotations?.[ANNOTATION.policy],
        endpoint:
          role === 'gateway' ? `http://${hostOf(agent, role, namespace)}:${CONTAINER.ports.gateway}` : undefined,
      };
    }),
  );
}
