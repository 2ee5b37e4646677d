// Runs each part of a revision as a Deployment of its own. One that is put back therefore runs just as it did.
import { randomBytes } from 'node:crypto';
import { sha256 } from '../../../config/source.ts';
import { BUNDLE_FILES, CONTAINER } from '../../runtime/launch.ts';
import { type Answer, askThrough, type Method, type Question } from '../../runtime/questions.ts';
import {
  type AgentRef,
  ComputeFailure,
  ComputeOutage,
  type LogQuery,
  type Observed,
  type RuntimeDriver,
  type Workload,
} from '../driver.ts';
import type { Client } from './api/client.ts';
import { exec } from './api/exec.ts';
import type { Kind } from './api/kinds.ts';
import { readLogs, saveLogs } from './logs.ts';
import { LABEL, nameOf, type Owner, ownerOf, selectorOf } from './objects/names.ts';
import { networkPolicy, service } from './objects/network.ts';
import { claim, configMaps, deployment, policyAnnotation, secret } from './objects/part.ts';
import { type Planned, planOf } from './objects/plan.ts';
import { tryingPod, waitingPod } from './objects/pod.ts';
import { Overview } from './overview.ts';
import type { Cluster } from './settings.ts';
import {
  containerOf,
  failureOf,
  type Held,
  hasEnded,
  hindranceOf,
  isRunning,
  type Pod,
  podOf,
  standingOf,
} from './standing.ts';

/** A revision's Deployment is made first and deleted last, so the overview shows each revision that has any object. */
const OF_A_REVISION: readonly Kind[] = ['Pod', 'ConfigMap', 'Secret', 'NetworkPolicy', 'Deployment'];
const LASTING: readonly Kind[] = ['Service', 'PersistentVolumeClaim'];

export class KubernetesDriver implements RuntimeDriver {
  readonly site: string;
  readonly isolatesNamespaces = true;
  readonly #client: Client;
  readonly #cluster: Cluster;
  readonly #overview: Overview;
  readonly #report: (failure: unknown) => void;

  constructor(site: string, client: Client, cluster: Cluster, report: (failure: unknown) => void) {
    this.site = site;
    this.#client = client;
    this.#cluster = cluster;
    this.#overview = new Overview(client, report);
    this.#report = report;
  }

  async prepare(workload: Workload): Promise<'done' | 'waiting'> {
    const { agent, revision } = workload;
    const plan = planOf(workload, this.#cluster);
    const held = await this.#overview.of(agent.id);
    const tries = plan.map(({ owner: { role } }) => podOf(held.pods, { role, revision: revision.id, task: 'try' }));
    if (tries.every((pod) => pod !== undefined)) {
      return tries.map((pod) => this.#hasPassed(pod)).every(Boolean) ? 'done' : 'waiting';
    }
    for (const part of plan) await this.#make(part);
    const { state, revisionId } = standingOf(held, this.#cluster.namespace);
    if (state !== 'ready' || revisionId === revision.id) return 'done';
    for (const part of plan) await this.#client.apply(tryingPod(part, this.#cluster));
    return 'waiting';
  }

  async activate(workload: Workload): Promise<void> {
    const { agent, revision } = workload;
    // Two cannot share the volume, so the earlier one goes first.
    await this.#endAllBut(agent.id, revision.id);
    for (const part of planOf(workload, this.#cluster)) {
      if (await this.#scale(nameOf(part.owner), 1)) continue;
      await this.#make(part);
      await this.#scale(nameOf(part.owner), 1);
    }
    const isStarted = (held: Held) => standingOf(held, this.#cluster.namespace).revisionId === revision.id;
    await this.#overview.until(agent.id, 'show the new revision', isStarted);
  }

  async reload(workload: Workload): Promise<void> {
    const { agent, revision, policy } = workload;
    const question = { method: 'reload', args: { revisionId: revision.id, policy } } as const;
    for (const part of planOf(workload, this.#cluster)) {
      const name = nameOf(part.owner);
      await this.#askPart(part.owner, question, part);
      await this.#requireBound(part.owner, policy);
      // If the revision is put back after another, it starts from this.
      await this.#client.patch('ConfigMap', name, { data: { [BUNDLE_FILES.policy]: policy } });
      const noted = await this.#client.patch('Deployment', name, { metadata: { annotations: policyAnnotation(part) } });
      await this.#overview.until(agent.id, 'show the new policy', ({ deployments }) =>
        deployments.every(({ metadata }) => metadata.name !== name || !isOlder(metadata, noted?.metadata)),
      );
    }
  }

  async retire({ id: agent }: AgentRef, keep: string | undefined): Promise<void> {
    const { deployments } = await this.#overview.of(agent);
    if (deployments.every((each) => ownerOf(each).revision === keep)) return;
    const others = selectorOf({ agent }, LABEL.revision, ...(keep ? [`${LABEL.revision}!=${keep}`] : []));
    for (const kind of OF_A_REVISION) await this.#client.deleteAll(kind, others);
  }

  stop({ id }: AgentRef): Promise<void> {
    return this.#endAllBut(id, undefined);
  }

  async delete({ id: agent }: AgentRef): Promise<void> {
    await this.#endAllBut(agent, undefined);
    for (const kind of [...LASTING, ...OF_A_REVISION]) await this.#client.deleteAll(kind, selectorOf({ agent }));
  }

  async status({ id }: AgentRef): Promise<Observed> {
    return standingOf(await this.#overview.of(id), this.#cluster.namespace);
  }

  async logs({ id }: AgentRef, query: LogQuery) {
    return readLogs(this.#client, id, (await this.#overview.of(id)).pods, query);
  }

  async ask<M extends Method>({ id: agent }: AgentRef, question: Question<M>): Promise<Answer<M>[]> {
    const { items } = await this.#client.list('PersistentVolumeClaim', { labelSelector: selectorOf({ agent }) });
    const used = items.filter(({ status, metadata }) => status?.phase === 'Bound' && !metadata.deletionTimestamp);
    return Promise.all(used.map((each) => this.#askPart(ownerOf(each), question)));
  }

  watch(changed: (agentId: string) => Promise<void>, signal: AbortSignal): Promise<void> {
    return this.#overview.watch(changed, signal);
  }

  /** A Deployment or a claim that exists stays as it is: the one may be serving, and the other cannot change. */
  async #make(part: Planned): Promise<void> {
    const [client, cluster] = [this.#client, this.#cluster];
    for (const once of [deployment(part, cluster), claim(part, cluster)]) {
      if (!(await client.get(once.kind, once.metadata.name))) await client.apply(once);
    }
    const objects = [...configMaps(part), secret(part), networkPolicy(part, cluster), service(part)];
    for (const object of objects) await client.apply(object);
  }

  /** Whether a try has succeeded. Throws if it has failed, or cannot start yet. */
  #hasPassed(pod: Pod): boolean {
    if (pod.status?.phase === 'Succeeded') return true;
    this.#requireAlive(pod);
    const hindrance = hindranceOf(pod);
    if (hindrance) throw new ComputeOutage(hindrance.message);
    return false;
  }

  /** Of a Pod that runs once. Its log goes with it, so the end of that is reported. */
  #requireAlive(pod: Pod): void {
    const failure = failureOf(pod);
    if (failure) throw new ComputeFailure(failure.code, failure.message);
    if (!hasEnded(pod)) return;
    this.#report(new Error(`${pod.metadata.name} ended: ${containerOf(pod)?.state?.terminated?.message ?? 'no log'}`));
    throw new ComputeFailure('RUNTIME_START_FAILED', "Reins ended in the image. The control plane's log says why.");
  }

  #scale(name: string, replicas: number) {
    return this.#client.patch('Deployment', name, { spec: { replicas } });
  }

  /** Answers once no other revision has a Pod, or can get one. */
  async #endAllBut(agent: string, keep: string | undefined): Promise<void> {
    const isOther = (object: Held['deployments' | 'pods'][number]) => ownerOf(object).revision !== keep;
    const isOld = (pod: Pod) => isOther(pod) && ownerOf(pod).task === 'serve';
    const { deployments, pods } = await this.#overview.of(agent);
    const ending = deployments.filter((each) => isOther(each) && each.spec.replicas > 0);
    // A lost node or a full quota costs the log, and must not keep an Agent from being stopped or put back.
    if (ending.length) await saveLogs(this.#client, agent, pods.filter(isOld)).catch(this.#report);
    for (const { metadata } of ending) await this.#scale(metadata.name, 0);
    if (pods.some((pod) => ownerOf(pod).task === 'try'))
      await this.#client.deleteAll('Pod', selectorOf({ agent, task: 'try' }));
    const isAtRest = ({ metadata, spec, status }: Held['deployments'][number]) =>
      spec.replicas === 0 &&
      !status?.replicas &&
      (metadata.generation === 1 || status?.observedGeneration === metadata.generation);
    await this.#overview.until(
      agent,
      "end the Agent's Pods",
      (held) => held.deployments.filter(isOther).every(isAtRest) && held.pods.filter(isOld).every(hasEnded),
    );
  }

  /** A part that was starting may have read the earlier policy, and not been bound in time for the reload. */
  async #requireBound(owner: Owner, policy: string): Promise<void> {
    const serving = podOf((await this.#overview.of(owner.agent)).pods, { role: owner.role, task: 'serve' });
    if (!serving || !isRunning(serving)) return;
    const { policyDigest } = await this.#askPart(owner, { method: 'status', args: {} });
    if (policyDigest !== sha256(policy)) throw new ComputeOutage('Its daemon does not have the new policy yet.');
  }

  /** A part that does not run is asked in a Pod that is made for the question. With `part`, that gets its Secrets. */
  async #askPart<M extends Method>({ agent, role }: Owner, question: Question<M>, part?: Planned): Promise<Answer<M>> {
    const askIn = ({ metadata }: Pod) =>
      askThrough((line) => exec(this.#client, metadata.name, CONTAINER.inside, line), question);
    const serving = podOf((await this.#overview.of(agent)).pods, { role, task: 'serve' });
    if (serving && isRunning(serving)) return askIn(serving);
    const task = `ask-${randomBytes(4).toString('hex')}`;
    const owner = { agent, role, task, revision: part?.owner.revision };
    await this.#client.apply(waitingPod(owner, this.#cluster, { part, nodeName: serving?.spec.nodeName }));
    try {
      const started = await this.#overview.until(agent, "start a Pod on the Agent's volume", ({ pods }) => {
        const pod = podOf(pods, { task });
        if (pod) this.#requireAlive(pod);
        return isRunning(pod) && pod;
      });
      return await askIn(started);
    } finally {
      await this.#client.deleteAll('Pod', selectorOf(owner));
    }
  }
}

const isOlder = (one: { generation?: number }, other?: { generation?: number }) =>
  Number(one.generation) < Number(other?.generation);
