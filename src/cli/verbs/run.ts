import { randomBytes } from 'node:crypto';
import { projectRoot } from '../../config/repository.ts';
import { DaemonClient } from '../../daemon/client.ts';
import { buildDoor, type Door, doorFolder, readDoor, removeDoor, saveDoor } from '../../daemon/door.ts';
import { pausedUntil, pauseFileOf } from '../../daemon/pause.ts';
import { preparePlace } from '../../daemon/place.ts';
import { relayCommands } from '../../daemon/relay-command.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { JsonObject } from '../../engine/json.ts';
import type { AgentSpec, Plan } from '../../engine/plan.ts';
import type { Host, Launch } from '../../hosts/host.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { findProgram } from '../../process/find-program.ts';
import { attach } from '../attach.ts';
import { type ConfigOption, type Context, environment, loadContext } from '../context.ts';
import { noteCoverage } from '../coverage-note.ts';
import { type Exit, exitAs, startAgent } from '../launch/agent-process.ts';
import { awaitProof, keepBound } from '../launch/supervise.ts';

/** How long a finished launch waits for a silent daemon, beyond the budget of `runtime.exited`. */
const FAREWELL_MS = 2000;

export async function run(name: string, args: string[], { config }: ConfigOption): Promise<number> {
  const defaultFor = () => ({ host: hostNamed(name), route: 'launched' as const });
  const context = await loadContext({ config, whenUntrusted: 'ask', defaultFor });
  const { plan, place, policy } = context;
  const { adapter, argv } = agentNamed(name, plan, policy.file);
  const host = hostNamed(adapter);
  const [directory, env] = [process.cwd(), environment()];
  const door: Door = {
    version: 1,
    id: randomBytes(6).toString('hex'),
    adapter,
    route: 'launched',
    place,
    pauseFile: pauseFileOf(env),
    policy,
    launch: {
      agent: name,
      directory,
      launcherPid: process.pid,
      observesModel: plan.events.has('model.before_request'),
    },
  };
  const launch = await host.prepareLaunch({
    argv,
    args,
    directory,
    projectRoot: projectRoot(directory),
    env,
    folder: doorFolder(door),
    relay: relayCommands(doorFolder(door), env),
    events: new Set(plan.events.keys()),
    interactive: Boolean(process.stdin.isTTY && process.stdout.isTTY),
  });
  if (!findProgram(launch.argv[0], env, directory)) {
    const details = policy.file ? { file: policy.file, path: ['spec', 'agents', name, 'argv', 0] } : {};
    const message = `The program of ${host.title} is not on PATH, or cannot be run.`;
    throw new Refusal(
      error('agent_not_found', message, { ...details, remedy: 'Install it, or give its path as argv in an aw.yaml.' }),
    );
  }

  preparePlace(place);
  let exit: Exit;
  try {
    buildDoor(door, launch.files);
    exit = await runBehind(door, host, launch, context);
  } finally {
    await DaemonClient.of(place.stateDir)
      ?.call('release', { door: door.id })
      .catch(() => {});
    removeDoor(door);
  }
  return exitAs(exit);
}

function agentNamed(name: string, plan: Plan, file: string | undefined): AgentSpec {
  const agent = plan.agents.get(name);
  if (agent) return agent;
  const names = [...plan.agents.keys()];
  const message = `The policy has no such agent. It has: ${names.join(', ') || 'none'}.${didYouMean(name, names)}`;
  throw new Refusal(error('unknown_agent', message, { file, path: ['spec', 'agents'] }));
}

async function runBehind(door: Door, host: Host, launch: Launch, context: Context): Promise<Exit> {
  const { daemon, warnings } = await attach({ door, session: '', directory: process.cwd(), context });
  noteCoverage(host, 'launched', warnings, pausedUntil(door.pauseFile));

  const agent = await startAgent(launch.argv, { ...environment(), ...launch.env });
  const { launch: record, ...saved } = readDoor(doorFolder(door));
  saveDoor({ ...saved, launch: record && { ...record, agentPid: agent.pid } });
  const announce = (event: 'runtime.observed' | 'runtime.exited' | 'coverage.changed', native: JsonObject) => {
    const limit = AbortSignal.timeout((context.plan.events.get(event)?.budgetMs ?? 0) + FAREWELL_MS);
    return DaemonClient.of(door.place.stateDir)
      ?.call('announce', { door: door.id, event, native }, limit)
      .catch(() => {});
  };
  const observed = announce('runtime.observed', { pid: agent.pid });

  const finished = new AbortController();
  const bound = keepBound(door, daemon, finished.signal);
  const unproven = awaitProof(door, host.title, launch.proofWithinMs);
  void unproven.then(() => announce('coverage.changed', { reason: 'hooks_not_live' }));
  let stoppedFor: string | undefined;
  void Promise.race([bound, unproven]).then((reason) => {
    stoppedFor = reason;
    if (reason) agent.end();
  });
  const exit = await agent.exited;
  await observed;
  await announce('runtime.exited', { pid: agent.pid, ...exit });
  finished.abort();
  await bound;
  if (!stoppedFor) return exit;
  const remedy = 'Run `reins doctor` to find out why.';
  throw new Refusal(error('agent_stopped', `The agent was stopped. ${stoppedFor}`, { remedy }));
}
