// Brings what a Compute runs for one Agent in line with what is stored.
import { ComputeFailure, ComputeOutage } from '../compute/driver.ts';
import { isSamePolicy } from '../policy.ts';
import type { AgentRecord, Release } from '../store/records.ts';
import type { Failure, PolicyRef } from '../views.ts';
import { advanceDeployment } from './deployment.ts';
import { failureOf, isServing, type Next, type Pass, record, runtimeOf, updateAgent, workloadOf } from './pass.ts';

export async function reconcileAgent(pass: Pass, id: string): Promise<Next> {
  const agent = await pass.store.get('agent', id);
  if (!agent) return undefined;
  if (agent.pending && agent.status !== 'deleting') return advanceDeployment(pass, agent, agent.pending);
  return settle(pass, agent).catch(async (failure) => {
    await noteTrouble(pass, agent, failure);
    throw failure;
  });
}

function settle(pass: Pass, agent: AgentRecord): Promise<Next> {
  const { active, wantedPolicy } = agent;
  if (agent.status === 'deleting') return remove(pass, agent);
  if (!active || agent.desiredRuntimeState === 'stopped') return stop(pass, agent);
  return wantedPolicy ? reload(pass, agent, active, wantedPolicy) : keepServing(pass, agent, active);
}

/** An Agent that its Compute cannot vouch for no longer counts as protected. */
async function noteTrouble(pass: Pass, { id }: AgentRecord, thrown: unknown): Promise<void> {
  if (!(thrown instanceof ComputeOutage || thrown instanceof ComputeFailure)) return;
  await updateAgent(pass, id, async ({ runtime: { state, livePolicy, ...runtime } }) => ({
    runtime:
      state === 'stopped'
        ? { error: failureOf(thrown), ...runtime, state }
        : { ...runtime, state: 'unknown', error: failureOf(thrown) },
  }));
}

async function remove(pass: Pass, agent: AgentRecord): Promise<Next> {
  await pass.driver.delete(agent);
  await pass.change(async (change) => {
    await change.remove(agent.id);
    await record(change, agent, 'agent.removed');
  });
  return undefined;
}

async function stop(pass: Pass, agent: AgentRecord): Promise<Next> {
  await pass.driver.stop(agent);
  await updateAgent(pass, agent.id, async ({ active, desiredRuntimeState, runtime }, change) => {
    if (active) await record(change, agent, 'agent.stopped');
    // One that should run is here because its first deploy failed, and goes on saying why.
    const error = desiredRuntimeState === 'running' ? runtime.error : undefined;
    return {
      active: undefined,
      wantedPolicy: undefined,
      policyFailure: undefined,
      runtime: { state: 'stopped', error },
    };
  });
  await pass.driver.retire(agent, undefined);
  return undefined;
}

async function reload(pass: Pass, agent: AgentRecord, active: Release, policy: PolicyRef): Promise<Next> {
  const reloaded = { ...active, policy };
  let workload = await workloadOf(pass, agent, reloaded);
  let failure: Failure | undefined;
  try {
    await pass.driver.reload(workload);
  } catch (thrown) {
    if (!(thrown instanceof ComputeFailure)) throw thrown;
    failure = failureOf(thrown);
    // So that its next start, too, is under the policy that it kept.
    workload = await workloadOf(pass, agent, active);
    await pass.driver.reload(workload).catch(pass.report);
  }
  const kept = failure ? active : reloaded;
  const runtime = runtimeOf(await pass.driver.status(agent), workload, kept);
  await updateAgent(pass, agent.id, async ({ wantedPolicy }, change) => {
    await record(change, agent, 'agent.reload', failure?.code);
    return {
      active: kept,
      runtime,
      wantedPolicy: isSamePolicy(wantedPolicy, policy) ? undefined : wantedPolicy,
      policyFailure: failure && { ...failure, policy },
    };
  });
  return 0;
}

async function keepServing(pass: Pass, agent: AgentRecord, active: Release): Promise<Next> {
  const { driver } = pass;
  const workload = await workloadOf(pass, agent, active);
  const observed = await driver.status(agent);
  const runtime = runtimeOf(observed, workload, active);
  if (JSON.stringify(runtime) !== JSON.stringify(agent.runtime)) {
    await updateAgent(pass, agent.id, async () => ({ runtime }));
  }
  if (observed.state === 'stopped' || observed.revisionId !== active.revisionId) {
    if ((await driver.prepare(workload)) === 'done') await driver.activate(workload);
    return pass.timing.pollMs;
  }
  if (observed.state === 'ready' && !isServing(observed, workload)) {
    await driver.reload(workload);
    return pass.timing.pollMs;
  }
  await driver.retire(agent, active.revisionId);
  return undefined;
}
