// Claude Code's in-process module, as the daemon sees it.
import assert from 'node:assert';
import { doorFolder, doorsIn } from '../src/daemon/door.ts';
import { type Ask, createAsk } from '../src/hosts/plugin-client.ts';
import { commandNumber } from './commands.ts';
import type { Site } from './site.ts';

export function installedDoor(site: Site) {
  site.reins(['install', 'claude']);
  const door = doorsIn(site.stateDir).find(({ route }) => route === 'installed');
  assert(door);
  return door;
}

export const pluginAt = (site: Site): Ask => createAsk(doorFolder(installedDoor(site)));

export const moduleCall = (cwd: string, n: number, session_id = 'benchmark') => ({
  hook: 'tool.call',
  session_id,
  cwd,
  tool_name: 'Bash',
  tool_input: { command: commandNumber(n) },
  tool_use_id: `call-${n}`,
});
