import { sha256 } from '../../../src/config/source.ts';
import {
  type AgentRef,
  ComputeFailure,
  ComputeOutage,
  type Observed,
  type RuntimeDriver,
  type Workload,
} from '../../../src/fleet/compute/driver.ts';

/** Runs nothing. A revision does as the `meta.behaviour` of its values says, and a policy that holds REFUSE is refused. */
export class MemoryDriver implements RuntimeDriver {
  readonly site = 'memory';
  isolatesNamespaces = true;
  /** How many of the next calls fail, as with a back end that cannot be reached. */
  outages = 0;
  readonly running = new Map<string, Workload>();
  readonly calls: string[] = [];

  async prepare(workload: Workload) {
    this.#note('prepare', workload.agent);
    if (behaviourOf(workload) === 'unpreparable') throw new ComputeFailure('NO_IMAGE', 'There is no image.');
    return 'done' as const;
  }

  async activate(workload: Workload) {
    this.#note('activate', workload.agent);
    this.running.set(workload.agent.id, workload);
  }

  async reload(workload: Workload) {
    this.#note('reload', workload.agent);
    if (workload.policy.includes('REFUSE')) throw new ComputeFailure('POLICY_REFUSED', 'Its provider failed.');
    this.running.set(workload.agent.id, workload);
  }

  async retire(agent: AgentRef) {
    this.#note('retire', agent);
  }

  async stop(agent: AgentRef) {
    this.#note('stop', agent);
    this.running.delete(agent.id);
  }

  delete(agent: AgentRef) {
    return this.stop(agent);
  }

  async status(agent: AgentRef): Promise<Observed> {
    this.#note('status', agent);
    const workload = this.running.get(agent.id);
    if (!workload) return { state: 'stopped' };
    const behaviour = behaviourOf(workload);
    const state = behaviour === 'crash' ? 'failing' : behaviour === 'hang' ? 'starting' : 'ready';
    const policyDigest = sha256(behaviour === 'other-policy' ? '' : workload.policy);
    return { state, revisionId: workload.revision.id, policyDigest };
  }

  async logs() {
    return { lines: [], cursor: '' };
  }

  async ask(agent: AgentRef) {
    this.#note('ask', agent);
    return [];
  }

  changed = async (_agentId: string) => {};

  async watch(changed: (agentId: string) => Promise<void>) {
    this.changed = changed;
  }

  #note(call: string, { id }: AgentRef): void {
    if (this.outages > 0 && this.outages--) throw new ComputeOutage('The back end does not answer.');
    this.calls.push(`${call} ${id}`);
  }
}

const behaviourOf = ({ revision }: Workload) => Object(revision.configuration.meta).behaviour;
