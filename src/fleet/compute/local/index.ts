// Runs each Agent's gateway on this machine, as this user, under `reins run`.
import { execFile, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Variables } from '../../../config/places.ts';
import { projectRoot } from '../../../config/repository.ts';
import { stopDaemon } from '../../../daemon/lifecycle.ts';
import type { DiagnosticJson } from '../../../diagnostics/render.ts';
import { writePrivately } from '../../../process/files.ts';
import { findProgram } from '../../../process/find-program.ts';
import { ENTRY_FILE } from '../../../process/installation.ts';
import { quoteForShell } from '../../../process/quote.ts';
import { randomKeptIn } from '../../data-folder.ts';
import {
  type AgentRef,
  ComputeFailure,
  type LogQuery,
  type Observed,
  type RuntimeDriver,
  type Workload,
} from '../driver.ts';
import { agentFolder, isSupervised, supervisorOf, textOf } from './folder.ts';
import { answersReady, bindingOf, claimPort, gatewayConfig, needsToken, TOKEN_VARIABLE } from './gateway.ts';
import { readLog } from './log.ts';

export interface LocalSettings {
  /** How to start OpenClaw. */
  readonly openclaw?: readonly string[];
  /** The control plane's variables that every Agent gets. */
  readonly passEnvironment?: readonly string[];
}

const WATCH_MS = 2000;
const PATIENCE_MS = 60_000;

export class LocalDriver implements RuntimeDriver {
  readonly site: string;
  readonly isolatesNamespaces = false;
  readonly #agents: string;
  readonly #ports: string;
  readonly #settings: LocalSettings;
  readonly #env: Variables;

  constructor(dataFolder: string, settings: LocalSettings, env: Variables) {
    this.#agents = join(dataFolder, 'agents');
    this.#ports = join(dataFolder, 'ports');
    this.#settings = settings;
    this.#env = env;
    mkdirSync(this.#agents, { recursive: true, mode: 0o700 });
    this.site = `local ${randomKeptIn(join(dataFolder, 'site'))}`;
  }

  async prepare(workload: Workload): Promise<void> {
    const { agent, revision, workspaceFiles } = workload;
    const folder = this.#folder(agent);
    const [name = 'openclaw', ...args] = this.#settings.openclaw ?? [];
    const program = findProgram(name, this.#env, process.cwd());
    if (!program) {
      const message = "OpenClaw is not on the control plane's PATH. Install it, or set local.openclaw.";
      throw new ComputeFailure('RUNTIME_NOT_INSTALLED', message);
    }
    for (const path of [folder.workspace, folder.bin, dirname(folder.configOf(revision.id))]) {
      mkdirSync(path, { recursive: true, mode: 0o700 });
    }
    // The guard would take a repository that holds the data folder for this Agent's own project.
    if (projectRoot(folder.workspace) !== folder.workspace) {
      await promisify(execFile)('git', ['init', '--quiet'], { cwd: folder.workspace, env: { PATH: this.#env.PATH } });
    }
    // A policy names the program `openclaw`, so that its bytes are the same on every Compute.
    const command = [program, ...args].map(quoteForShell).join(' ');
    writePrivately(join(folder.bin, 'openclaw'), `#!/bin/sh\nexec ${command} "$@"\n`, 0o700);
    if (!existsSync(folder.port)) writePrivately(folder.port, `${await claimPort(this.#ports, agent.id)}`);
    const config = gatewayConfig(revision.configuration, Number(textOf(folder.port)));
    writePrivately(folder.configOf(revision.id), JSON.stringify(config, null, 2));
    if (workspaceFiles && !existsSync(folder.workspaceMarker)) {
      for (const [file, text] of Object.entries(workspaceFiles)) writePrivately(join(folder.workspace, file), text);
      writePrivately(folder.workspaceMarker, '');
    }
    await this.#installPolicy(workload);
  }

  async activate(workload: Workload): Promise<void> {
    const folder = this.#folder(workload.agent);
    const { id } = workload.revision;
    const isUp = () => supervisorOf(folder)?.revisionId === id;
    writePrivately(folder.current, id);
    // Two gateways cannot share a port and a state folder, so the earlier one goes first.
    await until(() => isUp() || !isSupervised(folder));
    if (isUp()) return;
    rmSync(folder.record, { force: true });
    const secretNames = [...new Set([...Object.keys(workload.secrets), workload.modelKeyVariable, TOKEN_VARIABLE])];
    const args = [ENTRY_FILE, 'fleet', 'supervise', folder.root, id, ...secretNames];
    const options = { cwd: '/', env: this.#environment(workload), detached: true, stdio: 'ignore' } as const;
    const supervisor = spawn(process.execPath, args, options).on('error', () => {});
    supervisor.unref();
    await until(() => isUp() || supervisor.exitCode !== null || supervisor.signalCode !== null);
  }

  async reload(workload: Workload): Promise<void> {
    const file = await this.#installPolicy(workload);
    await this.#reins(workload, 'daemon', 'reload', '--config', file);
  }

  async retire(agent: AgentRef, keep: string | undefined): Promise<void> {
    const { revisions } = this.#folder(agent);
    for (const id of namesIn(revisions))
      if (id !== keep) await rm(join(revisions, id), { recursive: true, force: true });
  }

  async stop(agent: AgentRef): Promise<void> {
    const folder = this.#folder(agent);
    rmSync(folder.current, { force: true });
    await until(() => !isSupervised(folder));
    await stopDaemon(folder.daemonState);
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
    const supervisor = supervisorOf(folder);
    // One that is no longer current is on its way out.
    if (!supervisor || supervisor.revisionId !== textOf(folder.current)) return { state: 'stopped' };
    const { revisionId, launcherPid, exits } = supervisor;
    const endpoint = `http://127.0.0.1:${textOf(folder.port)}`;
    const binding = await bindingOf(folder, launcherPid);
    const state = binding?.live && (await answersReady(endpoint)) ? 'ready' : exits ? 'failing' : 'starting';
    return { state, revisionId, endpoint, restarts: exits, policyDigest: binding?.revision };
  }

  logs(agent: AgentRef, query: LogQuery) {
    return readLog(this.#folder(agent).log, query);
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

  #environment({ agent, revision, secrets, modelKeyVariable }: Workload): Variables {
    const folder = this.#folder(agent);
    const passed = ['LANG', 'TZ', ...(this.#settings.passEnvironment ?? [])];
    if (revision.harnessAuth?.method === 'runtime') passed.push(modelKeyVariable);
    return {
      ...Object.fromEntries(passed.map((name) => [name, this.#env[name]])),
      ...secrets,
      ...(needsToken(revision.configuration) && { [TOKEN_VARIABLE]: randomKeptIn(folder.gatewayToken) }),
      HOME: folder.home,
      XDG_STATE_HOME: dirname(folder.daemonState),
      PATH: `${folder.bin}:${this.#env.PATH ?? '/usr/bin:/bin'}`,
      OPENCLAW_CONFIG_PATH: folder.configOf(revision.id),
    };
  }

  /** Tries the policy with its providers where the Agent runs, and only then puts it where a start would read it. */
  async #installPolicy(workload: Workload): Promise<string> {
    const file = this.#folder(workload.agent).policyOf(workload.revision.id);
    if (textOf(file) === workload.policy) return file;
    const candidate = join(dirname(file), 'candidate.yaml');
    writePrivately(candidate, workload.policy);
    await this.#reins(workload, 'admit', candidate).finally(() => rmSync(candidate, { force: true }));
    writePrivately(file, workload.policy);
    return file;
  }

  async #reins(workload: Workload, ...args: string[]): Promise<void> {
    const options = { cwd: this.#folder(workload.agent).workspace, env: this.#environment(workload) };
    const stdout = await new Promise<string>((resolve, reject) =>
      execFile(process.execPath, [ENTRY_FILE, ...args, '--json'], { ...options, timeout: PATIENCE_MS }, (fault, out) =>
        out ? resolve(out) : reject(fault),
      ),
    );
    const { diagnostics }: { diagnostics: DiagnosticJson[] } = JSON.parse(stdout);
    const fault = diagnostics.find(({ severity }) => severity === 'error');
    if (!fault) return;
    const message = fault.path ? `${fault.path}: ${fault.message}` : fault.message;
    const isPassing = ['daemon_unreachable', 'not_bound'].includes(fault.code);
    throw isPassing ? new Error(message) : new ComputeFailure('POLICY_REFUSED', message);
  }
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

async function until(holds: () => boolean): Promise<void> {
  for (const giveUpAt = Date.now() + PATIENCE_MS; !holds(); await sleep(25)) {
    if (Date.now() > giveUpAt) throw new Error("An Agent's supervisor does not respond.");
  }
}
