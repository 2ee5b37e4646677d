// Takes a policy's newest version to its running Agents: one first, then each time as many as have it already.
import { clip } from '../admission/verdict.ts';
import { isSamePolicy } from '../policy.ts';
import type { AgentRecord } from '../store/records.ts';
import { type Next, type Pass, record } from './pass.ts';

export function reconcileRollout(pass: Pass, id: string): Promise<Next> {
  return pass.change(async (change) => {
    const policy = await change.get('policy', id);
    if (!policy) return undefined;
    const target = { id, name: policy.name, version: policy.version };
    const agents = (await change.linked('agent', id)).filter(
      (agent) => agent.policyId === id && agent.active && agent.desiredRuntimeState === 'running',
    );
    const behind = agents.filter(({ active }) => !isSamePolicy(active?.policy, target));
    if (behind.length === 0) {
      if (policy.rollout.status === 'running' || (policy.rollout.status === 'halted' && agents.length > 0)) {
        await change.put('policy', { ...policy, rollout: { status: 'succeeded' } });
        await record(change, policy, 'policy.rollout');
      }
      return undefined;
    }
    if (policy.rollout.status === 'halted') return undefined;

    const { name, policyFailure } = behind.find((agent) => isSamePolicy(agent.policyFailure?.policy, target)) ?? {};
    if (policyFailure) {
      const error = { code: policyFailure.code, message: clip(`${name}: ${policyFailure.message}`, 256) };
      await change.put('policy', { ...policy, rollout: { status: 'halted', error } });
      await record(change, policy, 'policy.rollout', error.code);
      return undefined;
    }
    if (!behind.some(({ wantedPolicy }) => isSamePolicy(wantedPolicy, target))) {
      for (const agent of behind.sort(readyFirst).slice(0, Math.max(1, agents.length - behind.length))) {
        await change.put('agent', { ...agent, wantedPolicy: target });
        await change.work.request('agent', agent.id);
      }
    }
    return pass.timing.pollMs;
  });
}

/** Only an Agent that is up can show that a policy works. */
function readyFirst(one: AgentRecord, other: AgentRecord): number {
  const rank = ({ runtime, pending }: AgentRecord) => (runtime.state === 'ready' && !pending ? 0 : 1);
  return rank(one) - rank(other) || one.name.localeCompare(other.name);
}
