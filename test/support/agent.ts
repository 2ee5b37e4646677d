import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Environment } from '../../src/engine/call.ts';
import type { Host } from '../../src/hosts/host.ts';
import type { ScriptedCall } from '../../src/hosts/rehearsal/model-dialects.ts';
import { type ModelRequest, type ScriptStep, startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { type Finished, PLAIN_PATH, REINS, start } from './command.ts';
import { writeFiles } from './scratch.ts';
import type { Workspace } from './workspace.ts';

/** A host's real program, or its stand-in, as the tests drive it. */
export interface Agent {
  readonly host: Host;
  /** The command that starts it. */
  argv(): readonly string[];
  /** The model's calls. `read` is absent where the host has no such tool. */
  read?(path: string): ScriptedCall;
  write(path: string, content: string): ScriptedCall;
}

export interface TurnOptions {
  /** A policy file to name. By default the one that is found, if any. */
  readonly config?: string;
  /** Starts the agent by its own name, as with installed hooks, and not through `reins run`. */
  readonly direct?: boolean;
  /** Changes the arguments of the host's rehearsal. */
  args?(usual: readonly string[]): readonly string[];
  readonly env?: Environment;
  /** Scripts for subagents, by marker. */
  readonly scripts?: Readonly<Record<string, readonly ScriptStep[]>>;
  /** Runs after the rehearsal's files are written, and before the agent starts. */
  prepare?(): unknown;
}

export interface Turn extends Finished {
  /** The tool results in the model's last request. */
  readonly results: readonly string[];
  readonly requests: readonly ModelRequest[];
  /** Every byte that the model was sent. */
  readonly seen: string;
}

export const PROMPT = 'MAIN-TASK';

/** Puts the agent on the workspace's PATH, under its usual name. */
export function provide(agent: Agent, space: Workspace): void {
  const name = `bin/${agent.host.program}`;
  writeFiles(space.root, { [name]: `#!/bin/sh\nexec ${agent.argv().map(quoteForShell).join(' ')} "$@"\n` });
  chmodSync(join(space.root, name), 0o755);
  space.env.PATH = `${join(space.root, 'bin')}:${PLAIN_PATH}`;
}

/** Has the agent take one turn in which the scripted model makes these calls. */
export async function takeTurn(
  agent: Agent,
  space: Workspace,
  steps: readonly ScriptStep[],
  options: TurnOptions = {},
): Promise<Turn> {
  const { host } = agent;
  const model = await startScriptedModel({ [PROMPT]: steps, ...options.scripts });
  onTestFinished(model.close);
  const stage = await (await host.rehearsal()).stage({
    home: space.home,
    project: space.project,
    modelUrl: model.url,
    prompt: PROMPT,
  });
  provide(agent, space);
  writeFiles(space.home, stage.files ?? {});
  if (stage.trust) await space.reins(['trust', stage.trust]);
  await options.prepare?.();

  const launcher = [...REINS, 'run', ...(options.config ? ['--config', options.config] : []), host.adapter, '--'];
  const argv = [...(options.direct ? [host.program] : launcher), ...(options.args?.(stage.args) ?? stage.args)];
  const { child, done } = start(argv, { cwd: space.project, env: { ...space.env, ...stage.env, ...options.env } });
  onTestFinished(async () => {
    child.kill();
    await done;
  });
  if (stage.drive) {
    const ended = new AbortController();
    await Promise.race([stage.drive(ended.signal), done.then(() => ended.abort())]);
    child.kill();
  }
  const finished = await done;
  const { requests } = model;
  const results = requests.findLast(({ script }) => script === PROMPT)?.results ?? [];
  return { ...finished, results, requests, seen: requests.map(({ body }) => body).join('\n') };
}
