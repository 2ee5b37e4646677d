import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, symlinkSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { DaemonClient } from '../../../src/daemon/client.ts';
import { packageFile } from '../../../src/process/installation.ts';
import { type Finished, start } from '../../support/command.ts';
import { Hook } from '../../support/hooks.ts';
import { eventOf, GUARD_STEP, policyOf, providerOf, stepOf } from '../../support/policy.ts';
import { isAlive } from '../../support/processes.ts';
import { Workspace } from '../../support/workspace.ts';
import { Census } from './census.ts';
import { until } from './chance.ts';
import { type Caller, expectRemedy, FORBIDDEN, HARMLESS, Ledger } from './ledger.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** It leaves a child behind that would outlive it, so that only the killing of its whole group leaves no orphan. */
const PROVIDER = 'sh -c "sleep 600; :" "$0" <&- >&- 2>&- & exec python3 -IS "$1" "$0"';

export interface Agent {
  readonly pid: number;
  readonly call: Caller;
  end(): void;
}

export interface Launch {
  readonly launcher: ChildProcess;
  readonly done: Promise<Finished>;
  /** Undefined if the launch ended first. */
  readonly agent: Promise<Agent | undefined>;
}

/** A machine on which faults happen: its own copy of Reins, a printed command hook, and an agent with a plugin. */
export class World {
  readonly space = new Workspace();
  readonly stateDir = this.space.stateDir;
  readonly installation = join(this.space.root, 'reins');
  readonly census = new Census(this.space.root);
  readonly ledger = new Ledger();
  launch!: Launch;
  agent!: Agent;
  #hook!: Hook;
  readonly #socket = join(this.space.root, 'agents.sock');
  readonly #expected = new Map<string, (agent: Agent) => void>();

  async open(): Promise<this> {
    for (const part of ['dist/lib', 'dist/assets', 'package.json'])
      cpSync(packageFile(part), join(this.installation, part), { recursive: true });
    symlinkSync(packageFile('node_modules'), join(this.installation, 'node_modules'));
    const server = createServer((socket) => this.#greet(socket)).listen(this.#socket);
    await once(server, 'listening');
    onTestFinished(() => {
      server.close();
      while (this.census.signal(() => true));
    });
    this.writePolicy(0);
    await this.succeed('trust');
    await this.printHook();
    await this.relaunch();
    return this;
  }

  /** Each edition blocks the same calls. */
  writePolicy(edition: number): void {
    const own = providerOf(['sh', '-c', PROVIDER, this.space.root, here('provider.py')], { edition });
    const agents = {
      claude: { adapter: 'claude', argv: ['claude'] },
      opencode: { adapter: 'opencode', argv: [process.execPath, here('agent.mjs'), this.#socket] },
    };
    const events = { 'tool.before': eventOf([GUARD_STEP, stepOf('own', 'check', ['block'], 'block', 'own')]) };
    this.space.write({ 'aw.yaml': policyOf({ agents, providers: { own }, events }) });
  }

  start(...args: string[]): ReturnType<typeof start> {
    const argv = [process.execPath, join(this.installation, 'dist/lib/reins.js'), ...args];
    return start(argv, { cwd: this.space.project, env: this.space.env });
  }

  /** Runs a verb that a fault may make fail, though only with a remedy. */
  async attempt(...args: string[]): Promise<Finished> {
    const finished = await this.start(...args).done;
    if (finished.status !== 0) expectRemedy(finished.stdout + finished.stderr);
    return finished;
  }

  async succeed(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.start(...args).done;
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  }

  async printHook(): Promise<void> {
    this.#hook = new Hook(this.space, (await this.succeed('hook', 'claude', '--print')).trim());
  }

  /** As Claude Code reads a command hook: only status 2 or a denial stops the call. */
  readonly hook: Caller = async (id, command) => {
    const { status, stdout, stderr } = await this.#hook.raw(this.#hook.payload(command, { tool_use_id: id }));
    const denial = status === 0 && stdout && JSON.parse(stdout).hookSpecificOutput?.permissionDecisionReason;
    return { runs: status !== 2 && !denial, said: denial || stderr };
  };

  startLaunch(): Launch {
    const name = `agent-${this.#expected.size}`;
    const greeted = new Promise<Agent>((resolve) => this.#expected.set(name, resolve));
    const { child, done } = this.start('run', 'opencode', '--', name);
    return { launcher: child, done, agent: Promise.race([greeted, done.then(() => undefined)]) };
  }

  /** Ends the agent, if there is one, and starts it again. */
  async relaunch(): Promise<void> {
    this.agent?.end();
    await this.launch?.done;
    this.launch = this.startLaunch();
    this.agent = (await this.launch.agent) ?? expect.fail((await this.launch.done).stderr);
  }

  get daemonPid(): number | undefined {
    return DaemonClient.of(this.stateDir)?.card.pid;
  }

  async signalDaemon(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    const pid = this.daemonPid;
    const wasAlive = this.census.signal((each) => each.pid === pid, signal);
    expect(wasAlive, 'there is a daemon to signal').toBe(true);
    await until('the daemon to end', () => !isAlive(Number(pid)));
  }

  /** Does `act` while both kinds of hook call without a pause. */
  async underLoad(act: () => unknown, callers = [this.hook, this.agent.call]): Promise<void> {
    let isOver = false;
    const commands = [...FORBIDDEN, HARMLESS];
    const traffic = callers.map(async (caller) => {
      do await this.ledger.call(caller, commands[this.ledger.totals.calls % commands.length] ?? '');
      while (!isOver);
    });
    try {
      await act();
    } finally {
      isOver = true;
      await Promise.all(traffic);
    }
  }

  /** One forbidden and one harmless call from each. */
  async callAround(callers = [this.hook, this.agent.call]): Promise<void> {
    const calls = callers.map(async (caller) => {
      for (const command of [FORBIDDEN[this.ledger.totals.calls % 2] ?? '', HARMLESS])
        await this.ledger.call(caller, command);
    });
    await Promise.all(calls);
  }

  /** Work goes on, the ledger agrees with the audit, and each process has a living owner. */
  async expectSound(couldRecord = true): Promise<void> {
    const recovered = [this.hook, this.agent.call].map(async (caller) => {
      for (let tries = 0; tries < 3; tries++) if ((await this.ledger.call(caller, HARMLESS)).runs) return true;
      return false;
    });
    expect(await Promise.all(recovered), `work goes on after: ${this.ledger.said}`).toEqual([true, true]);
    this.ledger.settle(this.stateDir, couldRecord);
    await this.expectNoOrphan(() => [this.daemonPid, this.launch.launcher.pid]);
  }

  async expectNoOrphan(owners: () => (number | undefined)[]): Promise<void> {
    await expect.poll(() => this.census.orphans(owners()), { interval: 20, message: 'orphans' }).toEqual([]);
  }

  /** The audit's chain is whole, and nothing is left once the agent and the daemon have been ended. */
  async close(): Promise<void> {
    this.agent.end();
    await this.launch.done;
    await this.succeed('audit', 'verify');
    await this.succeed('daemon', 'stop');
    await this.expectNoOrphan(() => []);
  }

  async #greet(socket: Socket): Promise<void> {
    const lines = createInterface(socket.on('error', () => {}))[Symbol.asyncIterator]();
    const next = async () => JSON.parse((await lines.next()).value ?? 'null');
    const { name, pid } = (await next()) ?? {};
    const call: Caller = async (id, command) => {
      socket.write(`${JSON.stringify({ id, command })}\n`);
      return (await next()) ?? expect.fail('The agent has ended.');
    };
    this.#expected.get(name)?.({ pid, call, end: () => socket.end() });
  }
}
