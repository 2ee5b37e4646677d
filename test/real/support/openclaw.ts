// The real OpenClaw, for one turn of its own or as a gateway.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'undici';
import { onTestFinished } from 'vitest';
import type { JsonObject } from '../../../src/engine/json.ts';
import { openclaw } from '../../../src/hosts/openclaw/index.ts';
import { merged } from '../../../src/hosts/openclaw/read-config.ts';
import { rehearsal } from '../../../src/hosts/openclaw/rehearsal.ts';
import type { Rehearsal } from '../../../src/hosts/rehearsal/rehearsal.ts';
import { run } from '../../support/command.ts';
import type { Contract } from '../../support/contract.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { Workspace } from '../../support/workspace.ts';
import { freePort } from './port.ts';
import { node24, pinned } from './programs.ts';

const CONFIG = '.openclaw/openclaw.json';
const TOKEN = 'dummy-token';

export const local: Contract = {
  host: openclaw,
  argv: () => [node24(), pinned('node_modules/openclaw/openclaw.mjs')],
  // Its sixty plugins take a third of a start. The launch's test of the default policy has them.
  env: { OPENCLAW_DISABLE_BUNDLED_PLUGINS: '1' },
  read: (path) => ({ name: 'read', input: { path } }),
  write: (path, content) => ({ name: 'write', input: { path, content } }),
  eventsOfATurn: ['input.submit', 'model.before_request', 'turn.stop'],
};

export const configFile = (space: Workspace) => join(space.home, CONFIG);

export function addToConfig(space: Workspace, settings: JsonObject): void {
  const config = JSON.parse(readFileSync(configFile(space), 'utf8'));
  writeFileSync(configFile(space), JSON.stringify(merged(config, settings)));
}

/** A plugin of the user's own, which denies, moves or asks about the calls that name it. */
export function addOwnPlugin(space: Workspace): void {
  const folder = join(space.root, 'own');
  writeFiles(folder, {
    'package.json': JSON.stringify({ name: 'own', type: 'module', openclaw: { extensions: ['./index.js'] } }),
    'openclaw.plugin.json': JSON.stringify({
      id: 'own',
      activation: { onStartup: true },
      configSchema: { type: 'object' },
    }),
    'index.js': `const answers = {
      'own-denied': { block: true, blockReason: 'The own plugin says no.' },
      'own-moved': { params: { path: 'elsewhere.txt' } },
      'own-to-env': { params: { path: '.env' } },
      'own-approval': { requireApproval: { title: 'Sure?', description: 'Sure?', timeoutMs: 30_000 } },
      'own-asks-for-env': { params: { path: '.env' }, requireApproval: { title: 'Sure?', description: 'Sure?' } },
    };
    const answer = ({ params }) => answers[/own-[a-z-]+/.exec(JSON.stringify(params))?.[0]];
    export default { id: 'own', register: (api) => api.on('before_tool_call', answer) };`,
  });
  addToConfig(space, { plugins: { load: { paths: [folder] }, entries: { own: { enabled: true } } } });
}

export interface Gateway {
  post(path: string, body: object): Promise<string>;
  /** One turn over HTTP. */
  say(text: string): Promise<string>;
  /** Connects as a person who grants each request of a plugin for approval. */
  approveAll(): Promise<void>;
}

function approveAll(port: number): Promise<void> {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  onTestFinished(() => socket.close());
  const send = (id: string, method: string, params: object) =>
    socket.send(JSON.stringify({ type: 'req', id, method, params }));
  return new Promise((resolve, reject) => {
    socket.onerror = reject;
    socket.onmessage = ({ data }) => {
      const { event, id, ok, payload } = JSON.parse(data);
      if (event === 'connect.challenge')
        send('hello', 'connect', {
          minProtocol: 4,
          maxProtocol: 4,
          client: { id: 'gateway-client', mode: 'backend', version: '1', platform: process.platform },
          role: 'operator',
          scopes: ['operator.admin', 'operator.approvals'],
          caps: ['approvals'],
          auth: { token: TOKEN },
        });
      if (event === 'plugin.approval.requested')
        send(payload.id, 'plugin.approval.resolve', { id: payload.id, decision: 'allow-once' });
      if (id === 'hello') ok ? resolve() : reject(new Error(data));
    };
  });
}

/** Launched with no arguments. `use` runs once the gateway is ready. */
export function gateway(
  use: (gateway: Gateway, prompt: string) => Promise<unknown> = ({ say }, prompt) => say(prompt),
): Contract {
  const stage: Rehearsal['stage'] = async (setting) => {
    const { files, env } = await rehearsal.stage(setting);
    const port = await freePort();
    const settings = {
      mode: 'local',
      bind: 'loopback',
      port,
      auth: { mode: 'token', token: TOKEN },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    };
    async function drive(signal: AbortSignal): Promise<void> {
      const url = `http://127.0.0.1:${port}`;
      const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
      const post: Gateway['post'] = (path, body) =>
        fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) })
          .then((response) => response.text())
          .catch(String);
      const say = (content: string) =>
        post('/v1/chat/completions', { model: 'openclaw', messages: [{ role: 'user', content }] });
      while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
        if (signal.aborted) return;
        await sleep(200);
      }
      await use({ post, say, approveAll: () => approveAll(port) }, setting.prompt);
    }
    const config = { ...JSON.parse(files?.[CONFIG] ?? ''), gateway: settings };
    return { files: { [CONFIG]: JSON.stringify(config) }, env: { ...env, OPENCLAW_SKIP_CRON: '1' }, args: [], drive };
  };
  return { ...local, host: { ...openclaw, rehearsal: async () => ({ ...rehearsal, stage }) } };
}

/** What only a gateway reports. The first two need a turn that comes through `throughCommandLine`. */
export const GATEWAY_EVENTS = [
  'session.start',
  'session.end',
  'subagent.start',
  'subagent.stop',
  'compact.before',
  'compact.after',
] as const;

/** Has the running gateway take a turn and compact its session. */
export async function throughCommandLine(space: Workspace): Promise<void> {
  const cli = (...args: string[]) => run([...local.argv(), ...args], { cwd: space.project, env: space.env });
  await cli('agent', '--agent', 'main', '--message', 'Hello.');
  await cli('sessions', 'compact', 'agent:main:main');
}
