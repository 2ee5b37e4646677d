import { sha256 } from '../../config/source.ts';
import { clip } from '../admission/verdict.ts';
import { keysOf } from '../agent-keys.ts';
import type { Observed, Workload } from '../compute/driver.ts';
import { modelKeyVariable } from '../model-key.ts';
import type { Plane } from '../plane.ts';
import { policyText } from '../policy.ts';
import type { AgentRecord, Release } from '../store/records.ts';
import type { Change, Reader } from '../store/store.ts';
import type { Failure } from '../views.ts';

export interface Timing {
  /** How long a revision may take over each step of its deployment. */
  readonly readyWithinMs: number;
  /** Between two looks at something that is awaited. */
  readonly pollMs: number;
  /** How long after a replica's death another takes over its jobs. */
  readonly leaseMs: number;
}

/** One look at one job. It starts from what is stored, so it can follow a pass that died anywhere. */
export interface Pass extends Omit<Plane, 'store'> {
  readonly store: Reader;
  readonly timing: Timing;
  /** Throws, and stores nothing, if another replica has taken the job over. */
  change<Result>(make: (change: Change) => Promise<Result>): Promise<Result>;
}

/** In how many milliseconds to look again, if at all. */
export type Next = number | undefined;

export async function workloadOf(
  { store, vault }: Pick<Pass, 'store' | 'vault'>,
  agent: AgentRecord,
  release: Release,
): Promise<Workload> {
  const revision = await store.get('revision', release.revisionId);
  if (!revision) throw new Error('A revision lasts as long as its Agent.');
  return {
    agent: { id: agent.id, namespaceId: agent.namespaceId, host: agent.host },
    revision,
    secrets: JSON.parse(vault.open(release.sealedEnvironment, revision.id)),
    modelKeyVariable: modelKeyVariable(revision.configuration),
    keys: keysOf(vault, agent.id),
    policy: await policyText(store, release.policy),
    workspaceFiles: agent.initialWorkspaceFiles,
  };
}

export const isServing = ({ state, revisionId, policyDigest }: Observed, { revision, policy }: Workload) =>
  state === 'ready' && revisionId === revision.id && policyDigest === sha256(policy);

export const failureOf = ({ code, message }: Failure): Failure => ({ code, message: clip(message, 256) });

export function runtimeOf(observed: Observed, workload: Workload, { policy }: Release): AgentRecord['runtime'] {
  const { state, endpoint, restarts, failure } = observed;
  const livePolicy = isServing(observed, workload) ? policy : undefined;
  return {
    state,
    revision: workload.revision.revision,
    endpoint,
    restarts,
    livePolicy,
    error: failure && failureOf(failure),
  };
}

/** Changes the Agent as it is now, which a caller may have changed since the pass read it. */
export function updateAgent(
  pass: Pass,
  id: string,
  update: (agent: AgentRecord, change: Change) => Promise<Partial<AgentRecord> | undefined>,
): Promise<void> {
  return pass.change(async (change) => {
    const agent = await change.get('agent', id);
    const fields = agent && (await update(agent, change));
    if (agent && fields) await change.put('agent', { ...agent, ...fields });
  });
}

export function record(change: Change, subject: { id: string; namespaceId: string }, action: string, outcome = 'ok') {
  const { id: target, namespaceId } = subject;
  return change.audit({ actor: 'reconciler', namespaceId, action, target, outcome, requestId: null });
}
