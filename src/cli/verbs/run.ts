import { isatty } from 'node:tty';
import { projectRoot } from '../../config/repository.ts';
import { doorFolder } from '../../daemon/door.ts';
import { relayCommands } from '../../daemon/relay-command.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { AgentSpec, Plan } from '../../engine/plan.ts';
import type { Route } from '../../hosts/host.ts';
import { HOSTS, hostNamed } from '../../hosts/registry.ts';
import { findProgram } from '../../process/find-program.ts';
import { type ConfigOption, environment, loadContext } from '../context.ts';
import { exitAs, startAgent } from '../launch/agent-process.ts';
import { launchDoor, runBehind } from '../launch/behind-door.ts';

export async function run(
  name: string,
  args: string[],
  options: ConfigOption & { dedicated?: boolean },
): Promise<number> {
  const { config, dedicated } = options;
  const route: Route = dedicated ? 'dedicated' : 'launched';
  const defaultFor = () => ({ host: hostNamed(name), route });
  const context = await loadContext({ config, whenUntrusted: 'ask', defaultFor });
  const { plan, policy } = context;
  const { adapter, argv } = agentNamed(name, plan, policy.file);
  const host = hostNamed(adapter);
  const [directory, env] = [process.cwd(), environment()];
  const door = { ...launchDoor(name, host, context), route };
  const launch = await host.prepareLaunch({
    argv,
    args,
    directory,
    projectRoot: projectRoot(directory),
    env,
    folder: doorFolder(door),
    relay: relayCommands(doorFolder(door), env),
    events: new Set(plan.events.keys()),
    interactive: isatty(0) && isatty(1),
    dedicated,
  });
  if (!findProgram(launch.argv[0], env, directory)) {
    const details = policy.file ? { file: policy.file, path: ['spec', 'agents', name, 'argv', 0] } : {};
    const message = `The program of ${host.title} is not on PATH, or cannot be run.`;
    throw new Refusal(
      error('agent_not_found', message, { ...details, remedy: 'Install it, or give its path as argv in an aw.yaml.' }),
    );
  }

  const start = () => startAgent(launch.argv, { ...env, ...launch.env });
  return exitAs(await runBehind(door, { ...launch, host, context, start }));
}

function agentNamed(name: string, plan: Plan, file: string | undefined): AgentSpec {
  const agent = plan.agents.get(name);
  if (agent) return agent;
  const names = [...plan.agents.keys()];
  const message = `The policy has no such agent. It has: ${names.join(', ') || 'none'}.${didYouMean(name, names)}`;
  const host = HOSTS.find(({ adapter }) => adapter === name);
  const remedy = host && `Add \`${name}: {adapter: ${name}, argv: [${host.program}]}\` there.`;
  throw new Refusal(error('unknown_agent', message, { file, path: ['spec', 'agents'], remedy }));
}
