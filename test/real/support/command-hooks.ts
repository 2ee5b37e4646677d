// For the tests of agents whose hooks are commands.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import type { Environment } from '../../../src/engine/call.ts';
import type { JsonObject } from '../../../src/engine/json.ts';
import { EVENT_NAMES, type EventName } from '../../../src/engine/vocabulary.ts';
import type { Route } from '../../../src/hosts/host.ts';
import type { ScriptedCall } from '../../../src/hosts/rehearsal/model-dialects.ts';
import { type ScriptStep, startScriptedModel } from '../../../src/hosts/rehearsal/scripted-model.ts';
import { quoteForShell } from '../../../src/process/quote.ts';
import { endTree } from '../../../src/process/tree.ts';
import { type Agent, PROMPT, provide, takeTurn } from '../../support/agent.ts';
import { REINS } from '../../support/command.ts';
import { tokenNamed } from '../../support/contract.ts';
import { eventOf, GUARD_STEP, policyOf, providerOf, puppet, stepOf } from '../../support/policy.ts';
import { killAndWait } from '../../support/processes.ts';
import { writeFiles } from '../../support/scratch.ts';
import { jsonLines, Workspace } from '../../support/workspace.ts';
import type { Terminal } from './terminal.ts';

/** Writes and trusts a policy of guard and redaction, with a watcher on each of `watched`. Gives a count of what that has heard. */
export async function watch(
  { host }: Agent,
  space: Workspace,
  watched: readonly EventName[],
  before: readonly object[] = [],
  providers = {},
) {
  const log = join(space.root, 'events.jsonl');
  const observe = eventOf([stepOf('watcher', 'observe', ['observe'], 'report')]);
  const events = {
    ...Object.fromEntries(EVENT_NAMES.filter((name) => watched.includes(name)).map((name) => [name, observe])),
    'tool.before': eventOf([...before, GUARD_STEP, stepOf('redact', 'protect', ['block'], 'block')]),
    'tool.after': eventOf([stepOf('redact', 'mask', ['replace_result'], 'withhold_result')]),
  };
  const agents = { [host.adapter]: { adapter: host.adapter, argv: [host.program] } };
  const all = { watcher: puppet({ log }), redact: providerOf(['reins', 'provider', 'redact']), ...providers };
  space.write({ 'aw.yaml': policyOf({ agents, providers: all, events }) });
  await space.reins(['trust']);
  return (): Partial<Record<EventName, number>> => {
    const names = jsonLines<{ name: EventName }>(existsSync(log) ? readFileSync(log, 'utf8') : '').map(
      ({ name }) => name,
    );
    return Object.fromEntries(names.map((name) => [name, names.filter((each) => each === name).length]));
  };
}

/** A group for a hook's list, as a user might write it: it gives an answer when the payload holds that answer's word. */
export function userHook(answers: Readonly<Record<string, JsonObject>>): JsonObject {
  const cases = Object.entries(answers).map(
    ([word, answer]) => `*${word}*) echo ${quoteForShell(JSON.stringify(answer))};;`,
  );
  return { hooks: [{ type: 'command', command: `case "$(cat)" in ${cases.join(' ')} esac` }] };
}

/** Adds top-level keys to a JSON file under HOME, and gives its new text. */
export function addSettings(space: Workspace, name: string, added: object): string {
  const file = join(space.home, name);
  const text = JSON.stringify({ ...(existsSync(file) && JSON.parse(readFileSync(file, 'utf8'))), ...added });
  writeFiles(space.home, { [name]: text });
  return text;
}

/** An MCP server whose tool gives one token on success and another on failure. */
export const ECHO_SERVER = {
  command: process.execPath,
  args: [
    fileURLToPath(new URL('echo-server.mjs', import.meta.url)),
    ...['mcp', 'mcp-error'].map((name) => `token ${tokenNamed(name)}`),
  ],
};

/** Readies the agent and a model that makes these calls, for a test that starts the agent itself. */
export async function setStage(agent: Agent, space: Workspace, steps: readonly ScriptStep[]) {
  const model = await startScriptedModel({ [PROMPT]: steps });
  onTestFinished(model.close);
  const { home, project } = space;
  const { files = {}, env } = await (await agent.host.rehearsal()).stage({
    home,
    project,
    modelUrl: model.url,
    prompt: PROMPT,
  });
  provide(agent, space);
  writeFiles(home, files);
  return { model, env };
}

/** Makes the call once the daemon is dead. Its return is reported as `coverage.changed`. */
export const afterKill =
  (space: Workspace, call: ScriptedCall): ScriptStep =>
  () =>
    killAndWait(space.daemonPid()).then(() => call);

/** Readies a route, and gives the command that starts the agent on it. */
export async function commandFor({ host }: Agent, space: Workspace, route: Route): Promise<string[]> {
  if (route === 'launched') return [...REINS, 'run', host.adapter, '--'];
  await space.reins(['install', host.adapter, ...(route === 'printed' ? ['--project'] : [])]);
  return [host.program];
}

/** Launches an agent whose hook `file`, in the door, is emptied first. It works unchecked until the launcher's minute is up. */
export async function expectStopWithoutHooks(agent: Agent, file: string): Promise<void> {
  const space = new Workspace();
  const script = `for file in "$HOME"/.local/state/reins/doors/*/${file}; do echo {} > "$file"; done && exec "$@"`;
  const spoiled = { ...agent, argv: () => ['/bin/sh', '-c', script, 'spoil', ...agent.argv()] };
  const { shell } = await agent.host.rehearsal();
  const clock = fileURLToPath(new URL('hastened-clock.cjs', import.meta.url));
  const { status, stderr } = await takeTurn(
    spoiled,
    space,
    [shell('touch minute.up'), () => sleep(30_000, shell('touch late.ran'), { ref: false })],
    { env: { NODE_OPTIONS: `--require=${JSON.stringify(clock)}` } },
  );

  expect(stderr).toContain("The agent was stopped. Reins's hooks did not load");
  expect([status, space.has('minute.up'), space.has('late.ran')]).toEqual([1, true, false]);
  expect(await space.audit('--event', 'coverage.changed')).toMatchObject([{ rule: 'hooks_not_live' }]);
}

/** Types a line into an agent. An Enter that follows too soon is taken for a part of a paste, so it is pressed until `taken`. */
export async function submit(terminal: Terminal, text: string, taken: () => unknown): Promise<void> {
  terminal.type(text);
  await terminal.waitFor(text);
  const enter = async () => {
    await sleep(300);
    if (taken()) return true;
    terminal.press('Enter');
    await sleep(700);
    return Boolean(taken());
  };
  await expect.poll(enter).toBe(true);
}

/** Has an agent take one turn over the Agent Client Protocol, as an editor would, and ends it. */
export async function promptAsEditor(
  space: Workspace,
  [program, ...args]: [string, ...string[]],
  env: Environment,
): Promise<void> {
  const child = spawn(program, args, {
    cwd: space.project,
    env: { ...space.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const send = (id: number, method: string, params: object) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  try {
    send(1, 'initialize', { protocolVersion: 1, clientCapabilities: {} });
    for await (const line of createInterface({ input: child.stdout })) {
      const { id, method, result } = JSON.parse(line);
      if (method) continue;
      if (id === 1) send(2, 'session/new', { cwd: space.project, mcpServers: [] });
      if (id === 2)
        send(3, 'session/prompt', { sessionId: result.sessionId, prompt: [{ type: 'text', text: PROMPT }] });
      if (id === 3) break;
    }
  } finally {
    if (child.pid !== undefined) await endTree(child.pid, 2000);
    await exited;
  }
}
