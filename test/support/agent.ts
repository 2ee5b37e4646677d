import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Environment } from '../../src/engine/call.ts';
import type { Host, Route } from '../../src/hosts/host.ts';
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
  /** Added to its environment. */
  readonly env?: Environment;
  /** What standing hooks need besides `reins install`. */
  afterInstall?(space: Workspace, route: Route): unknown;
  /** The model's calls. `read` is absent where the host has no such tool. */
  read?(path: string): ScriptedCall;
  write(path: string, content: string): ScriptedCall;
}

export interface TurnOptions {
  /** A policy file to name. By default the one that is found, if any. */
  readonly config?: string;
  /** Any but `launched` is set up after `prepare`, and the agent is then started by its own name. */
  readonly route?: Route;
  /** Starts the agent by its own name, with whatever hooks there are. */
  readonly direct?: boolean;
  /** Changes the arguments of the host's rehearsal. */
  args?(usual: readonly string[]): readonly string[];
  readonly env?: Environment;
  /** Scripts for subagents, by marker. */
  readonly scripts?: Readonly<Record<string, readonly ScriptStep[]>>;
  /** Runs after the rehearsal's files are written, and before the agent starts. */
  prepare?(): unknown;
  /** Runs once the route is set up. */
  tamper?(): unknown;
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
  Object.assign(space.env, agent.env);
}

/** Puts a route's hooks in place, and gives the command that starts the agent on it. */
export async function setUpRoute(
  agent: Agent,
  space: Workspace,
  route: Route,
  config?: string,
): Promise<[string, ...string[]]> {
  const { adapter, program } = agent.host;
  if (route === 'launched') return [...REINS, 'run', ...(config ? ['--config', config] : []), adapter, '--'];
  const installed = await space.reins(['install', adapter, ...(route === 'printed' ? ['--project'] : [])]);
  expect(installed.status, installed.stderr).toBe(0);
  await agent.afterInstall?.(space, route);
  return [program];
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
  const command = options.direct
    ? [host.program]
    : await setUpRoute(agent, space, options.route ?? 'launched', options.config);
  await options.tamper?.();

  const argv = [...command, ...(options.args?.(stage.args) ?? stage.args)];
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
