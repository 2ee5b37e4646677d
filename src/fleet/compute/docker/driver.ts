// Runs each part of an Agent in a container of its revision's, on a volume that outlives it.
import type { Environment } from '../../../engine/call.ts';
import { CONTAINER, type Role } from '../../runtime/launch.ts';
import { type Part, partsOf } from '../../runtime/parts.ts';
import { type Answer, askThrough, type Method, type Question } from '../../runtime/questions.ts';
import { standingOfAll } from '../../runtime/standing.ts';
import {
  type AgentRef,
  ComputeFailure,
  ComputeOutage,
  type LogQuery,
  type Observed,
  type RuntimeDriver,
  type Workload,
} from '../driver.ts';
import { exec } from './attached.ts';
import { type Client, EngineError, unless } from './client.ts';
import type { Wanted } from './container-spec.ts';
import { type Container, Containers, isUp, unfitImage } from './containers.ts';
import { Image } from './image.ts';
import { cursorFor, joinLogs } from './logs.ts';
import { ownerFor } from './names.ts';
import { Networks } from './networks.ts';
import { placementOf } from './placement.ts';
import { claimPort, leavePort } from './ports.ts';
import { Prober } from './prober.ts';
import type { DockerSettings } from './settings.ts';
import { failureOf, standingOf } from './standing.ts';
import { listVolumes, removeVolumes } from './volumes.ts';
import { watchAgents } from './watch.ts';

interface Connected {
  readonly site: string;
  readonly client: Client;
  readonly settings: DockerSettings;
  /** For every container, beside its Secrets. */
  readonly env: Environment;
  report(failure: unknown): void;
}

interface Planned extends Part {
  readonly owner: Omit<Wanted['owner'], 'use'> & { readonly namespace: string };
}

const PORT_TAKEN = /address already in use|port is already allocated|ports are not available/i;
const MOST_PORTS_TRIED = 8;
/** An exit status above this is that of a signal. */
const SIGNALLED = 128;

export class DockerDriver implements RuntimeDriver {
  readonly site: string;
  readonly isolatesNamespaces = true;
  readonly #client: Client;
  readonly #containers: Containers;
  readonly #networks: Networks;
  readonly #prober: Prober;
  readonly #image: Image;
  readonly #env: Environment;
  readonly #report: Connected['report'];
  readonly #unsettled = new Set<string>();

  constructor({ site, client, settings, env, report }: Connected) {
    this.site = site;
    this.#client = client;
    this.#containers = new Containers(client, settings);
    this.#networks = new Networks(client);
    this.#prober = new Prober(client);
    this.#image = new Image(client, settings.image, report);
    this.#env = env;
    this.#report = report;
  }

  async prepare(workload: Workload): Promise<'done' | 'waiting'> {
    const held = await this.#containers.list({ agent: workload.agent.id, revision: workload.revision.id });
    const outcomes = [];
    for (const part of await this.#plan(workload)) {
      const own = (use: Container['use']) => held.find((each) => each.use === use && each.role === part.owner.role);
      outcomes.push(Boolean(own('serve')) || (await this.#hasPassed(part, own('try'))));
    }
    return outcomes.every(Boolean) ? 'done' : 'waiting';
  }

  async activate(workload: Workload): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const parts = await this.#plan(workload);
      try {
        return await this.#replaceWith(workload, parts);
      } catch (failure) {
        if (!(failure instanceof EngineError && PORT_TAKEN.test(failure.message))) throw failure;
        if (attempt === MOST_PORTS_TRIED)
          throw new ComputeFailure('NO_FREE_PORT', 'Each port that was tried is taken.');
        await leavePort(this.#client, workload.agent, Number(parts[0]?.owner.port));
      }
    }
  }

  async reload(workload: Workload): Promise<void> {
    const question = { method: 'reload', args: { revisionId: workload.revision.id, policy: workload.policy } } as const;
    for (const part of await this.#plan(workload)) await this.#askPart(workload.agent, part.owner.role, question, part);
  }

  async retire({ id }: AgentRef, keep: string | undefined): Promise<void> {
    const held = await this.#containers.list({ agent: id });
    await this.#containers.remove(held.filter(({ revision }) => revision && revision !== keep));
  }

  stop({ id }: AgentRef): Promise<void> {
    return this.#containers.list({ agent: id }).then((held) => this.#endAllBut(held, undefined));
  }

  async delete({ id, namespaceId }: AgentRef): Promise<void> {
    await this.stop({ id, namespaceId });
    await this.#containers.remove(await this.#containers.list({ agent: id }));
    await removeVolumes(this.#client, { agent: id });
    await this.#networks.removeIfUnused(namespaceId);
  }

  async status({ id }: AgentRef): Promise<Observed> {
    const up = (await this.#containers.list({ agent: id, use: 'serve' })).filter(({ state }) => isUp(state));
    const parts = await Promise.all(up.map((each) => standingOf(this.#prober, this.#containers, each)));
    if (parts.some(({ isSettled }) => !isSettled)) this.#unsettled.add(id);
    return up.length < Number(up[0]?.parts) ? { state: 'stopped' } : standingOfAll(parts);
  }

  /** Each part keeps its log on its volume, so that it outlives the containers. */
  async logs(agent: AgentRef, { tail, cursor }: LogQuery) {
    const logOf = async (role: Role) => {
      const args = { tail, cursor: cursorFor(role, cursor) };
      return [role, await this.#askPart(agent, role, { method: 'logs', args })] as const;
    };
    return joinLogs(new Map(await Promise.all((await this.#rolesOf(agent)).map(logOf))), tail);
  }

  async ask<M extends Method>(agent: AgentRef, question: Question<M>): Promise<Answer<M>[]> {
    return Promise.all((await this.#rolesOf(agent)).map((role) => this.#askPart(agent, role, question)));
  }

  async watch(changed: (agentId: string) => Promise<void>, signal: AbortSignal): Promise<void> {
    await watchAgents({ client: this.#client, changed, report: this.#report, unsettled: this.#unsettled, signal });
    this.#image.close();
  }

  /** In the order in which they start: the gateway dials the Harness. */
  async #plan(workload: Workload): Promise<Planned[]> {
    const { agent, revision } = workload;
    const port = `${await claimPort(this.#client, agent)}`;
    const parts = partsOf(workload, placementOf(workload, port)).reverse();
    const owner = { ...ownerFor(agent), revision: revision.id, parts: `${parts.length}`, port };
    return parts.map((part) => ({ ...part, owner: { ...owner, role: part.launch.role } }));
  }

  async #wanted({ owner, secrets }: Planned, use: Wanted['owner']['use']): Promise<Wanted> {
    const network = await this.#networks.ensure(owner.namespace);
    return { owner: { ...owner, use }, env: { ...this.#env, ...secrets }, network };
  }

  async #requireImage(): Promise<void> {
    if (!(await this.#image.isPresent())) throw new ComputeOutage('The Docker Engine is still pulling the image.');
  }

  /** Tries the part in a container that touches nothing of the Agent's. One that passed stays until the start. */
  async #hasPassed(part: Planned, trial?: Container): Promise<boolean> {
    if (!trial && !(await this.#image.isPresent())) return false;
    if (!trial || trial.state === 'created') {
      await this.#containers.start(trial?.id ?? (await this.#containers.create(await this.#wanted(part, 'try'))), part);
      return false;
    }
    const ended = isUp(trial.state) ? undefined : await this.#containers.inspect(trial.id);
    if (!ended) return false;
    if (ended.State.ExitCode === 0) return true;
    const failure = await failureOf(this.#containers, trial.id, ended);
    if (!failure)
      this.#report(
        new Error(`A try ended with ${ended.State.ExitCode}: ${await this.#containers.lastLines(trial.id)}`),
      );
    await this.#containers.remove([trial]);
    if (failure) throw new ComputeFailure(failure.code, failure.message);
    if (ended.State.ExitCode > SIGNALLED) return false;
    throw unfitImage();
  }

  /** The containers of the revision before stay, so that it can come back on the image that it had. */
  async #replaceWith({ agent, revision }: Workload, parts: readonly Planned[]): Promise<void> {
    const held = await this.#containers.list({ agent: agent.id });
    const starts: [id: string, Planned][] = [];
    for (const part of parts) {
      const { role, port } = part.owner;
      const own = held.find((each) => each.use === 'serve' && each.revision === revision.id && each.role === role);
      if (isUp(own?.state)) continue;
      if (own && own.port === port) starts.push([own.id, part]);
      else {
        await this.#requireImage();
        await this.#containers.remove(own ? [own] : []);
        starts.push([await this.#containers.create(await this.#wanted(part, 'serve')), part]);
      }
    }
    // Two cannot share a port and a volume, so the earlier goes first.
    await this.#endAllBut(held, revision.id);
    for (const [id, part] of starts) await this.#containers.start(id, part);
  }

  async #endAllBut(held: readonly Container[], kept: string | undefined): Promise<void> {
    await this.#containers.stop(held.filter(({ use, revision }) => use === 'serve' && revision !== kept));
    await this.#containers.remove(held.filter(({ use }) => use === 'try'));
  }

  async #rolesOf({ id }: AgentRef): Promise<Role[]> {
    return (await listVolumes(this.#client, { agent: id, use: 'home' })).flatMap(({ role }) => role ?? []).sort();
  }

  /** A part that does not run is asked in a container that is made for it. With `part`, that gets its Secrets. */
  #askPart<M extends Method>(agent: AgentRef, role: Role, question: Question<M>, part?: Planned): Promise<Answer<M>> {
    return askThrough(async (line) => {
      const held = await this.#containers.list({ agent: agent.id, role, use: 'serve' });
      const running = held.find(({ state }) => state === 'running');
      const said =
        running && (await exec(this.#client, running.id, CONTAINER.inside, line).catch(unless(404, 409, 500)));
      // The container may have ended meanwhile, and the Engine may have said so in the answer's place.
      if (said?.startsWith('{') && said.endsWith('}\n')) return said;
      await this.#requireImage();
      const owner = { ...ownerFor(agent), role, use: 'ask' } as const;
      const answer = await this.#containers.run(part ? await this.#wanted(part, 'ask') : { owner }, line);
      if (!answer) throw new Error("Reins gave no answer in a container on the Agent's volume.");
      return answer;
    }, question);
  }
}
