// The parts of a dedicated Codex Agent with no containers: each is a `reins fleet keep` with a fresh HOME.
import { once } from 'node:events';
import { cpSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFailed, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { asObject, type JsonObject } from '../../../src/engine/json.ts';
import type { Workload } from '../../../src/fleet/compute/driver.ts';
import { containerFolder } from '../../../src/fleet/runtime/folder.ts';
import { filesOf } from '../../../src/fleet/runtime/launch.ts';
import { type Part, partsOf } from '../../../src/fleet/runtime/parts.ts';
import { askThrough, type Method, type Question } from '../../../src/fleet/runtime/questions.ts';
import { changed } from '../../admission/support.ts';
import { dedicatedWorkload } from '../../fleet/support/dedicated.ts';
import { REINS, run } from '../../support/command.ts';
import { writeFiles } from '../../support/scratch.ts';
import { Workspace } from '../../support/workspace.ts';
import { dedicatedValues, MODEL_KEY, WORKSPACE_FILES } from './dedicated-codex.ts';
import { freePort } from './port.ts';
import { node24, pinned } from './programs.ts';

export class Container extends Workspace {
  readonly bin = join(this.root, 'bin');
  readonly workspace = join(this.home, '.openclaw/workspace');

  constructor() {
    super();
    mkdirSync(this.bin);
    this.env.PATH = `${this.bin}:${dirname(node24())}:/usr/bin:/bin`;
  }

  withCodex(): this {
    symlinkSync(pinned('node_modules/@openai/codex/bin/codex.js'), join(this.bin, 'codex'));
    return this;
  }

  /** A copy of OpenClaw with the plugin among its bundled ones, as in the image. */
  withOpenClaw(): this {
    const own = join(this.root, 'lib/node_modules/openclaw');
    symlinkSync(realpathSync(pinned('node_modules')), join(this.root, 'node_modules'));
    cpSync(pinned('node_modules/openclaw'), own, { recursive: true });
    cpSync(pinned('node_modules/@openclaw/codex'), join(own, 'dist/extensions/codex'), { recursive: true });
    symlinkSync(join(own, 'openclaw.mjs'), join(this.bin, 'openclaw'));
    return this;
  }

  /** `ready` tells whether /readyz answered 200 before the keeper ended. */
  async keep(part: Part) {
    const statusPort = await freePort();
    const bundle = join(this.root, 'bundle');
    writeFiles(bundle, filesOf({ ...part, launch: { ...part.launch, statusPort } }));
    const { child, done } = this.startReins(['fleet', 'keep', bundle], { ...part.secrets });
    let log = '';
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (text) => (log += text));
    onTestFailed(() => console.error(log));
    async function becomesReady(): Promise<boolean> {
      while (child.exitCode === null && child.signalCode === null) {
        if ((await fetch(`http://127.0.0.1:${statusPort}/readyz`).catch(() => undefined))?.ok) return true;
        await sleep(200);
      }
      return false;
    }
    return { ready: becomesReady(), done, log: () => log, stop: () => child.kill() && done };
  }

  ask<M extends Method>(question: Question<M>) {
    const exec = (input: string) => run([...REINS, 'fleet', 'inside'], { cwd: this.home, env: this.env, input });
    return askThrough(async (line) => (await exec(line)).stdout, question);
  }
}

export async function partsFor(harness: Container, modelUrl: string, policy: string, more: JsonObject = {}) {
  const workload: Workload = {
    ...dedicatedWorkload(
      { ...dedicatedValues(modelUrl), ...more },
      { OPENAI_API_KEY: MODEL_KEY, BOUND: 'dummy-bound-secret' },
    ),
    policy,
    workspaceFiles: WORKSPACE_FILES,
  };
  const ports = { gateway: await freePort(), harness: await freePort() };
  // This address leads to loopback, and OpenClaw treats it as it does another container's.
  const [gateway, own] = partsOf(workload, { ports, harnessHost: '0.0.0.0' });
  if (!own) throw new Error('A dedicated Agent has two parts.');
  const { workspace } = containerFolder(harness.home);
  const config = changed(gateway.config, { 'plugins.entries.codex.config.appServer.remoteWorkspaceRoot': workspace });
  return { gateway: { ...gateway, config }, harness: own, ports, keys: workload.keys };
}

/** A client of the Harness, as the Gateway is. It declines each approval, and answers each call of a tool of its own. */
export async function dial(port: number, token: string) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`, { headers: { authorization: `Bearer ${token}` } });
  await once(socket, 'open');
  onTestFinished(() => socket.close());
  const send = (message: object) => socket.send(JSON.stringify(message));
  const heard: JsonObject[] = [];
  socket.on('message', (data) => {
    const message = JSON.parse(String(data));
    heard.push(message);
    const { id, method } = message;
    if (method?.endsWith('/requestApproval')) send({ id, result: { decision: 'decline' } });
    if (method === 'item/tool/call') {
      send({ id, result: { success: true, contentItems: [{ type: 'inputText', text: 'from the client' }] } });
    }
  });
  async function next(isWanted: (message: JsonObject) => boolean): Promise<JsonObject> {
    for (;;) {
      const at = heard.findIndex(isWanted);
      if (at >= 0) return asObject(heard.splice(at, 1)[0]);
      await once(socket, 'message');
    }
  }
  let requests = 0;
  function request(method: string, params: object): Promise<JsonObject> {
    const id = `request-${++requests}`;
    send({ id, method, params });
    return next((message) => message.id === id);
  }
  await request('initialize', { clientInfo: { name: 'test', version: '1' }, capabilities: { experimentalApi: true } });
  send({ method: 'initialized' });

  const ended = (threadId: unknown) =>
    next(({ method, params }) => method === 'turn/completed' && asObject(params).threadId === threadId);
  return {
    request,
    ended,
    close: () => socket.close(),
    /** Gives the thread's id. With `threadId` among the settings it resumes that one. */
    async turn(text: string, settings: JsonObject = {}) {
      const usual = { model: 'gpt-5.5', approvalPolicy: 'never', sandbox: 'danger-full-access' };
      const { result, error } = await request(`thread/${settings.threadId ? 'resume' : 'start'}`, {
        ...usual,
        ...settings,
      });
      if (error) throw new Error(JSON.stringify(error));
      const threadId = asObject(asObject(result).thread).id;
      await request('turn/start', { threadId, input: [{ type: 'text', text }] });
      await ended(threadId);
      return threadId;
    },
  };
}
