import { type HookEvents, type HookTable, hookLists, hookTable } from '../command-hooks.ts';
import type { LaunchRequest } from '../host.ts';
import { HOOK_TIMEOUT_MS } from '../support.ts';

export const GEMINI_HOOKS: HookEvents = new Map([
  ['SessionStart', 'session.start'],
  ['BeforeAgent', 'input.submit'],
  ['BeforeModel', 'model.before_request'],
  ['BeforeTool', 'tool.before'],
  ['AfterTool', 'tool.after'],
  ['Notification', 'permission.request'],
  ['PreCompress', 'compact.before'],
  ['AfterAgent', 'turn.stop'],
  ['SessionEnd', 'session.end'],
]);

/** Gemini CLI runs a hook once, however many sources give the same name and command. */
export function geminiTable(name: string, relay: LaunchRequest['relay'], hooks = GEMINI_HOOKS): HookTable {
  return hookTable(hooks, relay, (command, _closed, hook) => ({
    // In sequence, each hook sees the input as those before it have rewritten it.
    ...(hook === 'BeforeTool' && { sequential: true }),
    // An automatic check for compression comes before nearly every request.
    ...(hook === 'PreCompress' && { matcher: 'manual' }),
    hooks: [{ type: 'command', name, command, timeout: HOOK_TIMEOUT_MS }],
  }));
}

/** An extension that holds only these hooks, by path in its folder. Unlike those in settings, they also run in a folder that is not trusted. */
export function extensionFiles(name: string, table: HookTable): Record<string, string> {
  const manifest = { name, version: '1.0.0', description: 'Enforces the Reins policy on every tool call.' };
  return {
    'gemini-extension.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'hooks/hooks.json': `${JSON.stringify({ hooks: hookLists(table) }, null, 2)}\n`,
  };
}
