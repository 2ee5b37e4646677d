// For the tests of agents whose hooks are commands.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import type { Environment } from '../../../src/engine/call.ts';
import type { JsonObject } from '../../../src/engine/json.ts';
import { EVENT_NAMES, type EventName } from '../../../src/engine/vocabulary.ts';
import { type ScriptStep, startScriptedModel } from '../../../src/hosts/rehearsal/scripted-model.ts';
import { quoteForShell } from '../../../src/process/quote.ts';
import { endTree } from '../../../src/process/tree.ts';
import { type Agent, PROMPT, provide } from '../../support/agent.ts';
import { tokenNamed } from '../../support/contract.ts';
import { eventOf, GUARD_STEP, type PolicyParts, policyOf, providerOf, puppet, stepOf } from '../../support/policy.ts';
import { writeFiles } from '../../support/scratch.ts';
import { jsonLines, type Workspace } from '../../support/workspace.ts';
import type { Terminal } from './terminal.ts';

/** Writes and trusts a policy of guard and redaction, with a watcher on each of `watched`. Gives a function that counts what that has heard. */
export async function watch(
  { host }: Agent,
  space: Workspace,
  watched: readonly EventName[],
  { before = [], providers, daemon }: Pick<PolicyParts, 'providers' | 'daemon'> & { before?: readonly object[] } = {},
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
  space.write({ 'aw.yaml': policyOf({ agents, providers: all, events, daemon }) });
  await space.reins(['trust']);
  const text = () => (existsSync(log) ? readFileSync(log, 'utf8') : '');
  const inOrder = () => jsonLines<{ name: EventName }>(text()).map(({ name }) => name);
  const counts = (): Partial<Record<EventName, number>> => {
    const names = inOrder();
    return Object.fromEntries(names.map((name) => [name, names.filter((each) => each === name).length]));
  };
  return Object.assign(counts, { inOrder, text });
}

/** What `watch` gives once each of these has been heard once. */
export const onceEach = (names: readonly EventName[]) => Object.fromEntries(names.map((name) => [name, 1]));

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

/** A second prompt, which the model of `setStage` answers at once. */
export const FOLLOW_UP = 'NEXT-TASK';

/** Readies the agent and a model that makes these calls, for a test that starts the agent itself. */
export async function setStage(agent: Agent, space: Workspace, steps: readonly ScriptStep[]) {
  const model = await startScriptedModel({ [PROMPT]: steps, [FOLLOW_UP]: [] });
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

/** The same agent, with files in its launch's door spoiled by a shell command before it reads them. */
export function spoiled<Kind extends Agent>(agent: Kind, command: string): Kind {
  const script = `(cd "$HOME"/.local/state/reins/doors/*/ && ${command}) && exec "$@"`;
  return { ...agent, argv: () => ['/bin/sh', '-c', script, 'spoil', ...agent.argv()] };
}

/** The base URL of a model that gives the scripted one's replies, edited. */
export async function editing(modelUrl: string, edit: (reply: string) => string): Promise<string> {
  const server = createServer(async (request, response) => {
    try {
      const reply = await fetch(modelUrl + request.url, { method: 'POST', body: await readAll(request) });
      const body = edit(await reply.text());
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' }).end(body);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Types a line into an agent. An Enter that follows too soon is taken for a part of a paste, so it is pressed until `taken`. */
export async function submit(terminal: Terminal, text: string, taken: () => unknown): Promise<void> {
  terminal.type(text);
  await terminal.waitFor(text);
  const enter = async () => {
    await sleep(300);
    if (!taken()) terminal.press('Enter');
    return vi.waitUntil(taken, { timeout: 700 }).then(Boolean, () => false);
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
