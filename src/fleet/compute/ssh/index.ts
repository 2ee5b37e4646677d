// Runs each Agent on a host of the user's own, by passing every call to the local driver there.
import { once, setMaxListeners } from 'node:events';
import type { Answer, Method, Question } from '../../runtime/questions.ts';
import type { AgentRef, LogQuery, Observed, RuntimeDriver, Workload } from '../driver.ts';
import type { SshClient } from './client.ts';
import type { SshSettings } from './compute.ts';
import type { Connection, Dialing } from './connection.ts';
import { Link } from './link.ts';

export class SshDriver implements RuntimeDriver {
  /** Each Agent's record has its own host. */
  readonly site = 'ssh';
  readonly isolatesNamespaces = false;
  readonly hosts = {
    of: (namespace: string) =>
      new Map(Object.entries(this.#settings.namespaces ?? {})).get(namespace) ?? this.#settings.host,
    reach: (host: string) => this.#afresh(host).use(async () => {}),
  };
  readonly #settings: SshSettings;
  readonly #dialing: Dialing;
  readonly #links = new Map<string, Link>();
  readonly #held: Promise<void>[] = [];
  #watch?: { changed(agentId: string): Promise<void>; readonly signal: AbortSignal };

  constructor(settings: SshSettings, client: SshClient, report: Dialing['report']) {
    const { openclaw, runAs, systemd } = settings;
    const changed = async (id: string) => (this.#watch?.signal.aborted ? undefined : this.#watch?.changed(id));
    this.#settings = settings;
    this.#dialing = { client, settings: { openclaw, runAs, systemd }, report, changed };
  }

  prepare(workload: Workload) {
    return this.#afresh(hostOf(workload)).use(({ call }) => call('prepare', workload));
  }

  activate(workload: Workload): Promise<void> {
    return this.#link(hostOf(workload)).use(({ call }) => call('activate', workload));
  }

  reload(workload: Workload): Promise<void> {
    return this.#link(hostOf(workload)).use(({ call }) => call('reload', workload));
  }

  async retire(agent: AgentRef, keep: string | undefined): Promise<void> {
    await this.#about(agent, (call, ref) => call('retire', ref, keep));
  }

  async stop(agent: AgentRef): Promise<void> {
    await this.#about(agent, (call, ref) => call('stop', ref));
  }

  async delete(agent: AgentRef): Promise<void> {
    await this.#about(agent, (call, ref) => call('delete', ref));
  }

  async status(agent: AgentRef): Promise<Observed> {
    return (await this.#about(agent, (call, ref) => call('status', ref))) ?? { state: 'stopped' };
  }

  async logs(agent: AgentRef, query: LogQuery) {
    return (await this.#about(agent, (call, ref) => call('logs', ref, query))) ?? { lines: [], cursor: '' };
  }

  async ask<M extends Method>(agent: AgentRef, question: Question<M>): Promise<Answer<M>[]> {
    return ((await this.#about(agent, (call, ref) => call('ask', ref, question))) ?? []) as Answer<M>[];
  }

  /** A host that the settings no longer name is watched from the first call about one of its Agents. */
  async watch(changed: (agentId: string) => Promise<void>, signal: AbortSignal): Promise<void> {
    setMaxListeners(0, signal);
    this.#watch = { changed, signal };
    for (const link of this.#links.values()) this.#held.push(link.hold(signal));
    const { host, namespaces = {} } = this.#settings;
    for (const named of [host, ...Object.values(namespaces)]) if (named) this.#link(named);
    if (!signal.aborted) await once(signal, 'abort');
    await Promise.all(this.#held.splice(0));
  }

  /** Nothing, for an Agent that has no host yet. A caller may pass its whole record, which the host has no need of. */
  #about<Result>(
    { id, namespaceId, host }: AgentRef,
    work: (call: Connection['call'], ref: AgentRef) => Promise<Result>,
  ) {
    return host === undefined ? undefined : this.#link(host).use(({ call }) => work(call, { id, namespaceId }));
  }

  #afresh(host: string): Link {
    const link = this.#link(host);
    link.forgetRefusal();
    return link;
  }

  #link(host: string): Link {
    const known = this.#links.get(host);
    if (known) return known;
    const link = new Link(host, this.#dialing);
    this.#links.set(host, link);
    if (this.#watch) this.#held.push(link.hold(this.#watch.signal));
    return link;
  }
}

function hostOf({ agent }: Workload): string {
  if (!agent.host) throw new Error('An Agent has its host before it is prepared.');
  return agent.host;
}
