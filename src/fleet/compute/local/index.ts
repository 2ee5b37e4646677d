// Runs each Agent's gateway on this machine, as this user, under `reins run`.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from '../../../config/places.ts';
import { stopDaemon } from '../../../daemon/lifecycle.ts';
import type { Environment } from '../../../engine/call.ts';
import { writePrivately } from '../../../process/files.ts';
import { findProgram } from '../../../process/find-program.ts';
import { quoteForShell } from '../../../process/quote.ts';
import { randomKeptIn } from '../../data-folder.ts';
import { agentFolder, isSupervised, namesIn, supervisorOf, textOf } from '../../runtime/folder.ts';
import { answer } from '../../runtime/inside.ts';
import { readLog } from '../../runtime/log.ts';
import { type Part, partsOf } from '../../runtime/parts.ts';
import { type Place, placeBundle, reloadPolicy, removeRevisions } from '../../runtime/place.ts';
import type { Answer, Method, Question } from '../../runtime/questions.ts';
import { standingOf } from '../../runtime/standing.ts';
import {
  type AgentRef,
  ComputeFailure,
  type LogQuery,
  type Observed,
  type RuntimeDriver,
  type Workload,
} from '../driver.ts';
import { claimPort } from './ports.ts';
import { detached, type Supervision } from './supervision.ts';

export interface LocalSettings {
  /** How to start OpenClaw. */
  readonly openclaw?: readonly string[];
  /** The control plane's variables that every Agent gets. */
  readonly passEnvironment?: readonly string[];
}

/** What differs where the machine is not the control plane's. */
export interface Surroundings {
  readonly supervision: Supervision;
  /** The variables that the machine's operator supplies, for the method `runtime`. */
  credentials(modelKeyVariable: string): Environment;
  readonly withoutOpenClaw: string;
}

const besideControlPlane = (env: Variables): Surroundings => ({
  supervision: detached,
  credentials: (variable) => (env[variable] === undefined ? {} : { [variable]: env[variable] }),
  withoutOpenClaw: "OpenClaw is not on the control plane's PATH. Install it, or set local.openclaw.",
});

/** A shorter value of the operator's is a switch, and to mask it would garble the log. */
const SHORTEST_CREDENTIAL = 8;
const WATCH_MS = 2000;
const PATIENCE_MS = 60_000;

export class LocalDriver implements RuntimeDriver {
  readonly site: string;
  readonly isolatesNamespaces = false;
  readonly #agents: string;
  readonly #ports: string;
  readonly #settings: LocalSettings;
  readonly #env: Variables;
  readonly #around: Surroundings;

  constructor(dataFolder: string, settings: LocalSettings, env: Variables, around = besideControlPlane(env)) {
    this.#around = around;
    this.#agents = join(dataFolder, 'agents');
    this.#ports = join(dataFolder, 'ports');
    this.#settings = settings;
    this.#env = env;
    mkdirSync(this.#agents, { recursive: true, mode: 0o700 });
    this.site = `local ${randomKeptIn(join(dataFolder, 'site'))}`;
  }

  async prepare(workload: Workload): Promise<'done'> {
    const { agent } = workload;
    const folder = this.#folder(agent);
    const [name = 'openclaw', ...args] = this.#settings.openclaw ?? [];
    const program = findProgram(name, this.#env, process.cwd());
    if (!program) throw new ComputeFailure('RUNTIME_NOT_INSTALLED', this.#around.withoutOpenClaw);
    await this.#around.supervision.check();
    mkdirSync(folder.bin, { recursive: true, mode: 0o700 });
    // A policy names the program `openclaw`, so that its bytes are the same on every Compute.
    const command = [program, ...args].map(quoteForShell).join(' ');
    writePrivately(join(folder.bin, 'openclaw'), `#!/bin/sh\nexec ${command} "$@"\n`, 0o700);
    if (!existsSync(folder.port)) writePrivately(folder.port, `${await claimPort(this.#ports, agent.id)}`);
    await placeBundle(this.#place(workload), this.#part(workload));
    return 'done';
  }

  async activate(workload: Workload): Promise<void> {
    const folder = this.#folder(workload.agent);
    const { id } = workload.revision;
    const isUp = () => supervisorOf(folder)?.revisionId === id;
    // Before anything is stopped, since it can fail.
    const place = this.#place(workload);
    writePrivately(folder.current, id);
    // Two gateways cannot share a port and a state folder, so the earlier one goes first.
    await until(() => isUp() || !isSupervised(folder));
    if (isUp()) return;
    rmSync(folder.record, { force: true });
    const hasEnded = await this.#around.supervision.start(workload.agent.id, place, id);
    await until(() => isUp() || hasEnded());
  }

  reload(workload: Workload): Promise<void> {
    return reloadPolicy(this.#place(workload), workload.revision.id, workload.policy);
  }

  async retire(agent: AgentRef, keep: string | undefined): Promise<void> {
    removeRevisions(this.#folder(agent), keep);
  }

  async stop(agent: AgentRef): Promise<void> {
    const folder = this.#folder(agent);
    rmSync(folder.current, { force: true });
    await until(() => !isSupervised(folder));
    await stopDaemon(folder.daemonState);
    await this.#around.supervision.remove(agent.id);
  }

  async delete(agent: AgentRef): Promise<void> {
    await this.stop(agent);
    await rm(this.#folder(agent).root, { recursive: true, force: true, maxRetries: 3 });
    for (const claim of namesIn(this.#ports).map((port) => join(this.#ports, port))) {
      if (textOf(claim) === agent.id) rmSync(claim, { force: true });
    }
  }

  async status(agent: Pick<AgentRef, 'id'>): Promise<Observed> {
    const folder = this.#folder(agent);
    const standing = await standingOf(folder);
    return standing.revisionId ? { ...standing, endpoint: `http://127.0.0.1:${textOf(folder.port)}` } : standing;
  }

  logs(agent: AgentRef, query: LogQuery) {
    return readLog(this.#folder(agent).log, query);
  }

  async ask<M extends Method>(agent: AgentRef, question: Question<M>): Promise<Answer<M>[]> {
    const folder = this.#folder(agent);
    return existsSync(folder.home) ? [await answer({ folder, env: {} }, question)] : [];
  }

  async watch(changed: (agentId: string) => Promise<void>, signal: AbortSignal): Promise<void> {
    const seen = new Map<string, string>();
    const look = async (id: string) => {
      const status = JSON.stringify(await this.status({ id }));
      if (seen.get(id) !== status) await changed(id);
      seen.set(id, status);
    };
    while (!signal.aborted) {
      const ids = new Set(namesIn(this.#agents));
      // What could not be read or passed on is tried again in the next round.
      await Promise.allSettled([...new Set([...ids, ...seen.keys()])].map(look));
      for (const id of seen.keys()) if (!ids.has(id)) seen.delete(id);
      await sleep(WATCH_MS, undefined, { signal }).catch(() => {});
    }
  }

  #folder({ id }: Pick<AgentRef, 'id'>) {
    return agentFolder(join(this.#agents, id));
  }

  #part(workload: Workload): Part {
    const [part] = partsOf(workload, { ports: { gateway: Number(textOf(this.#folder(workload.agent).port)) } });
    if (workload.revision.harnessAuth?.method !== 'runtime') return part;
    const supplied = this.#around.credentials(workload.modelKeyVariable);
    const masked = Object.keys(supplied).filter((name) => (supplied[name] ?? '').length >= SHORTEST_CREDENTIAL);
    const launch = { ...part.launch, secretNames: [...new Set([...part.launch.secretNames, ...masked])] };
    return { ...part, launch, secrets: { ...supplied, ...part.secrets } };
  }

  #place(workload: Workload): Place {
    const folder = this.#folder(workload.agent);
    const passed = ['LANG', 'TZ', ...(this.#settings.passEnvironment ?? [])];
    const env = {
      ...Object.fromEntries(passed.map((name) => [name, this.#env[name]])),
      ...this.#part(workload).secrets,
      HOME: folder.home,
      XDG_STATE_HOME: dirname(folder.daemonState),
      PATH: `${folder.bin}:${this.#env.PATH ?? '/usr/bin:/bin'}`,
    };
    return { folder, env };
  }
}

async function until(holds: () => boolean): Promise<void> {
  for (const giveUpAt = Date.now() + PATIENCE_MS; !holds(); await sleep(25)) {
    if (Date.now() > giveUpAt) throw new Error("An Agent's supervisor does not respond.");
  }
}
