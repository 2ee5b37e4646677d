// The plugins' clients, with a ticket that another version of Reins wrote. Claude Code's is in test/real.
import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createAsk } from '../../src/hosts/plugin-client.ts';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { plantTicket } from '../support/false-daemon.ts';
import { DESTRUCTIVE } from '../support/hooks.ts';
import { Workspace } from '../support/workspace.ts';

const PYTHON = `import json, pathlib, sys, plugin_client
print(json.dumps(plugin_client.Client(pathlib.Path(sys.argv[1])).ask(json.load(sys.stdin))))`;

async function inPython(folder: string, payload: object, { env }: Workspace): Promise<unknown> {
  const options = { cwd: dirname(packageFile('src/hosts/plugin_client.py')), env, input: JSON.stringify(payload) };
  return JSON.parse((await run(['python3', '-B', '-c', PYTHON, folder], options)).stdout);
}

function inNode(folder: string, payload: object, { env }: Workspace): Promise<unknown> {
  // The recovery script takes the plugin's environment.
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return createAsk(folder)(payload).finally(vi.unstubAllEnvs);
}

test.each([
  ['Node', 1, inNode, { verdict: 'allowed' }],
  ['Python', 1, inPython, { verdict: 'allowed' }],
  ['Node', 2, inNode, { reason: expect.stringContaining('rule git.') }],
  ['Python', 2, inPython, { reason: expect.stringContaining('rule git.') }],
])('the client in %s follows only a ticket of its own version: %i', async (_, version, ask, answer) => {
  const space = new Workspace();
  await space.reins(['install', 'claude']);
  const payload = { hook: 'tool.call', cwd: space.project, tool_name: 'Bash', tool_input: { command: DESTRUCTIVE } };
  expect(await ask(await plantTicket(space.stateDir, version), payload, space)).toMatchObject(answer);
});
