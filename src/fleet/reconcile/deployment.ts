// A deployment's steps: queued, preparing, starting, and on any failure restoring.
import { ComputeFailure, ComputeOutage, type Observed, type Workload } from '../compute/driver.ts';
import { hostFor, NO_HOST } from '../compute/hosts.ts';
import type { AgentRecord, Release, Stored } from '../store/records.ts';
import type { Change } from '../store/store.ts';
import type { Failure } from '../views.ts';
import { failureOf, isServing, type Next, type Pass, record, runtimeOf, updateAgent, workloadOf } from './pass.ts';

type Deployment = Stored['deployment'];

const ENDED: Failure = { code: 'RUNTIME_START_FAILED', message: 'It ended before it was ready. Its log says why.' };
const LATE: Failure = {
  code: 'CONVERGENCE_DEADLINE_EXCEEDED',
  message: 'It was not ready, with its policy proven live, in time.',
};
const UNREACHABLE: Failure = {
  code: 'COMPUTE_UNAVAILABLE',
  message: "The Compute kept failing. The control plane's log says why.",
};

export async function advanceDeployment(pass: Pass, agent: AgentRecord, release: Release): Promise<Next> {
  const deployment = await pass.store.get('deployment', release.revisionId);
  if (!deployment) throw new Error('A pending revision has a deployment.');
  const run = new DeploymentRun(pass, agent, release, deployment);
  try {
    return await run.step();
  } catch (failure) {
    if (failure instanceof ComputeFailure) return run.fail(failure);
    if (!run.isLate) throw failure;
    pass.report(failure);
    return run.fail(failure instanceof ComputeOutage ? failure : UNREACHABLE);
  }
}

class DeploymentRun {
  readonly #pass: Pass;
  readonly #agent: AgentRecord;
  readonly #release: Release;
  readonly #deployment: Deployment;

  constructor(pass: Pass, agent: AgentRecord, release: Release, deployment: Deployment) {
    this.#pass = pass;
    this.#agent = agent;
    this.#release = release;
    this.#deployment = deployment;
  }

  get isLate(): boolean {
    return Date.now() - this.#deployment.progressAt > this.#pass.timing.readyWithinMs;
  }

  async step(): Promise<Next> {
    const { progress } = this.#deployment;
    if (progress === 'queued') return this.#save({ status: 'running', progress: 'preparing' });
    if (progress === 'preparing' && this.#pass.driver.hosts && !this.#agent.host) return this.#chooseHost();
    if (progress === 'restoring') return this.#restore();
    const workload = await workloadOf(this.#pass, this.#agent, this.#release);
    if (progress === 'starting') return this.#start(workload);
    if ((await this.#pass.driver.prepare(workload)) === 'waiting') {
      return this.isLate ? this.fail(LATE) : this.#pass.timing.pollMs;
    }
    return this.#save({ progress: 'starting' }, async ({ runtime }) => ({
      runtime: { state: 'starting', revision: workload.revision.revision, endpoint: runtime.endpoint },
    }));
  }

  fail(failure: Failure): Promise<Next> {
    const error = failureOf(failure);
    return this.#deployment.progress === 'restoring' ? this.#giveUp() : this.#save({ progress: 'restoring', error });
  }

  async #chooseHost(): Promise<Next> {
    const host = await hostFor(this.#pass.driver, this.#pass.store, this.#agent);
    if (!host) return this.fail(NO_HOST);
    await this.#pass.driver.hosts?.reach(host);
    return this.#save({}, async () => ({ host }));
  }

  async #start(workload: Workload): Promise<Next> {
    const observed = await this.#activated(workload);
    if (!observed) return this.isLate ? this.#lateUnlessJustStarted() : this.#pass.timing.pollMs;
    if (isServing(observed, workload)) return this.#succeed(observed, workload);
    if (observed.state === 'failing') return this.fail(observed.failure ?? ENDED);
    return this.isLate ? this.fail(observed.failure ?? LATE) : this.#pass.timing.pollMs;
  }

  /** A control plane that was down for long has only now started the revision, which gets its full time, once. */
  #lateUnlessJustStarted(): Promise<Next> {
    const warning = 'Its start was delayed.';
    const { warnings } = this.#deployment;
    return warnings.includes(warning) ? this.fail(LATE) : this.#save({ warnings: [...warnings, warning] });
  }

  /** Its status, or nothing if it had to be activated. */
  async #activated(workload: Workload): Promise<Observed | undefined> {
    const observed = await this.#pass.driver.status(workload.agent);
    if (observed.revisionId === workload.revision.id && observed.state !== 'stopped') return observed;
    await this.#pass.driver.activate(workload);
    return undefined;
  }

  #succeed(observed: Observed, workload: Workload): Promise<Next> {
    const { policy } = this.#release;
    return this.#save({ status: 'succeeded', progress: 'done' }, async (agent, change) => {
      await record(change, agent, 'deployment.finish');
      // The policy may have changed while the revision started.
      if (policy.id) await change.work.request('policy', policy.id);
      const { wantedPolicy: wanted } = agent;
      return {
        active: this.#release,
        pending: undefined,
        served: [workload.revision.revision, ...agent.served].slice(0, 2),
        runtime: runtimeOf(observed, workload, this.#release),
        workspaceSetup: agent.workspaceSetup && 'completed',
        initialWorkspaceFiles: undefined,
        wantedPolicy: wanted?.id === policy.id && wanted.version <= policy.version ? undefined : wanted,
        policyFailure: undefined,
      };
    });
  }

  /** A deployment has failed only once the revision before it serves again, or cannot. */
  async #restore(): Promise<Next> {
    const { active } = this.#agent;
    if (!active) {
      await this.#pass.driver.stop(this.#agent);
      return this.#finishFailed({ state: 'stopped', error: this.#deployment.error ?? undefined });
    }
    const previous = await workloadOf(this.#pass, this.#agent, active);
    const observed = await this.#activated(previous);
    if (observed?.state === 'ready') return this.#finishFailed(runtimeOf(observed, previous, active));
    return observed?.state === 'failing' || this.isLate ? this.#giveUp() : this.#pass.timing.pollMs;
  }

  #giveUp(): Promise<Next> {
    return this.#finishFailed({ state: 'failing' }, 'The revision before it is not serving yet.');
  }

  #finishFailed(runtime: AgentRecord['runtime'], ...more: string[]): Promise<Next> {
    const { error, warnings } = this.#deployment;
    return this.#save(
      { status: 'failed', progress: 'done', warnings: [...warnings, ...more] },
      async (agent, change) => {
        await record(change, agent, 'deployment.finish', error?.code);
        return { pending: undefined, runtime };
      },
    );
  }

  /** Stores nothing if a caller has replaced or stopped this deployment meanwhile. */
  async #save(
    fields: Partial<Deployment>,
    update?: (agent: AgentRecord, change: Change) => Promise<Partial<AgentRecord>>,
  ): Promise<Next> {
    await updateAgent(this.#pass, this.#agent.id, async (agent, change) => {
      if (agent.pending?.revisionId !== this.#deployment.id) return undefined;
      await change.put('deployment', { ...this.#deployment, ...fields, progressAt: Date.now() });
      return update?.(agent, change);
    });
    return 0;
  }
}
