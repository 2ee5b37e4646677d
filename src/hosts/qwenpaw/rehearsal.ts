import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { asObject } from '../../engine/json.ts';
import { PLUGIN_NAME } from '../python-plugin.ts';
import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const POLL_MS = 100;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** The server answers before its plugins have loaded. */
async function hasLoadedReins(api: string, signal: AbortSignal): Promise<boolean> {
  const plugins = await fetch(`${api}/plugins`, { signal })
    .then((reply) => reply.json())
    .catch(() => []);
  return (
    Array.isArray(plugins) && plugins.map(asObject).some(({ id, loaded }) => id === PLUGIN_NAME && loaded !== false)
  );
}

async function sendTurn(api: string, prompt: string, signal: AbortSignal): Promise<void> {
  while (!(await hasLoadedReins(api, signal))) await sleep(POLL_MS, undefined, { signal });
  const input = [{ role: 'user', content: [{ type: 'text', text: prompt }] }];
  const reply = await fetch(`${api}/console/chat`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-agent-id': 'default' },
    body: JSON.stringify({ session_id: 'rehearsal', user_id: 'rehearsal', input }),
    signal,
  });
  await reply.text();
}

export const rehearsal: Rehearsal = {
  async stage({ home, project, modelUrl, prompt }) {
    const port = await freePort();
    const model = { provider_id: 'scripted', model: 'scripted' };
    const agent = {
      id: 'default',
      name: 'Rehearsal',
      workspace_dir: project,
      active_model: model,
      approval_level: 'OFF',
      running: { auto_title_config: { enabled: false }, llm_retry_enabled: false },
      channels: { console: { enabled: true } },
    };
    const scripted = {
      name: 'Scripted',
      base_url: `${modelUrl}/v1`,
      api_key: 'dummy',
      chat_model: 'OpenAIChatModel',
      models: [{ id: 'scripted', name: 'Scripted', supports_tool_calling: true }],
    };
    const profiles = { default: { id: 'default', workspace_dir: project } };
    return {
      files: {
        '.qwenpaw/config.json': JSON.stringify({ agents: { active_agent: 'default', profiles } }),
        '.qwenpaw.secret/providers.json': JSON.stringify({ custom_providers: { scripted }, active_llm: model }),
        // The workspace is where the tools run, and where QwenPaw looks for the agent's own settings.
        [relative(home, join(project, 'agent.json'))]: JSON.stringify(agent),
      },
      env: { QWENPAW_DISABLE_KEYRING: 'true', QWENPAW_AUTH_ENABLED: 'false' },
      args: ['app', '--host', '127.0.0.1', '--port', String(port)],
      drive: (signal) => sendTurn(`http://127.0.0.1:${port}/api`, prompt, signal),
    };
  },
  shell: (command) => ({ name: 'execute_shell_command', input: { command } }),
};
