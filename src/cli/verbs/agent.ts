import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { TrustedAgentFile } from '../../config/agent/model.ts';
import { doorFolder } from '../../daemon/door.ts';
import { createAsk } from '../../hosts/plugin-client.ts';
import { reins as host } from '../../hosts/reins/index.ts';
import type { Booted } from '../../kernel/boot.ts';
import { loadTrustedAgentFile } from '../agent-file.ts';
import { type ConfigOption, type JsonOption, loadContext } from '../context.ts';
import { type Exit, exitAs } from '../launch/agent-process.ts';
import { launchDoor, runBehind } from '../launch/behind-door.ts';
import { startKernel } from '../launch/kernel-process.ts';
import { report } from '../report.ts';

interface AgentOptions extends ConfigOption, JsonOption {
  readonly file?: string;
  readonly profile?: string;
  readonly prompt?: string;
  readonly resume?: string | true;
  /** From `reins run`, which is then the launcher. */
  readonly door?: string;
}

export async function agent(options: AgentOptions): Promise<number> {
  if (options.door) await createAsk(options.door)({ event: 'loaded' }).catch(() => {});
  const request = { directory: process.cwd(), env: process.env, file: options.file };
  const trusted = await loadTrustedAgentFile({ ...request, whenUntrusted: 'ask' });
  if (!options.door) return exitAs(await launch(trusted, options));
  return exitAs(await startKernel(await bootFor(trusted, options.door, options), options).exited);
}

/** Is its own launcher. The providers start while the daemon does. */
async function launch(trusted: TrustedAgentFile, options: AgentOptions): Promise<Exit> {
  const defaultFor = () => ({ host, route: 'launched' as const });
  const context = await loadContext({ config: options.config, whenUntrusted: 'ask', defaultFor });
  const [name = host.adapter] = [...context.plan.agents].find(([, { adapter }]) => adapter === host.adapter) ?? [];
  const door = launchDoor(name, host, context);

  let started = false;
  const start = async () => {
    const booted = await booting;
    started = true;
    return startKernel(booted, options);
  };
  const running = runBehind(door, { host, context, files: {}, protects: trusted.protectedFiles, start });
  // Loading the kernel holds this thread, so the daemon is set going first.
  const booting = nextTurn().then(() => bootFor(trusted, doorFolder(door), options));
  const unused = booting.catch(() => undefined);
  try {
    return await running;
  } finally {
    if (!started) await (await unused)?.close();
  }
}

async function bootFor(trusted: TrustedAgentFile, door: string, options: AgentOptions): Promise<Booted> {
  const { profile, prompt, resume } = options;
  const promptWithoutTerminal = async () => (process.stdin.isTTY && !options.json ? undefined : text(process.stdin));
  const { boot } = await import('../../kernel/boot.ts');
  const booted = await boot(trusted, {
    directory: process.cwd(),
    door,
    profile,
    prompt,
    resume,
    promptWithoutTerminal,
  });
  report([...trusted.warnings, ...booted.warnings], {});
  return booted;
}
