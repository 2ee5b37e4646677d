// Reins's entries in Codex's hook table, and the records of trust without which Codex skips them in silence.
import { hash } from 'node:crypto';
import { HOOK_EVENTS, type HookEvents, type HookTable, hookTable } from '../command-hooks.ts';
import type { LaunchRequest } from '../host.ts';
import { HOOK_TIMEOUT_MS } from '../support.ts';

export const CODEX_HOOKS: HookEvents = new Map([
  ...[...HOOK_EVENTS].filter(([hook]) => hook !== 'PostToolUseFailure'),
  ['PreModelRequest', 'model.before_request'],
]);

/** Codex waits no longer, whatever it is told. */
const SESSION_END_SECONDS = 3;

/** The keys stand in alphabetical order, as the hash needs them. */
function group(command: string, closed: boolean, hook: string) {
  const timeout = hook === 'SessionEnd' ? SESSION_END_SECONDS : HOOK_TIMEOUT_MS / 1000;
  return { hooks: [{ command, ...(closed && { onFailure: 'block' }), timeout, type: 'command' }] };
}

export type CodexTable = HookTable<ReturnType<typeof group>>;

export function codexTable(relay: LaunchRequest['relay'], hooks = CODEX_HOOKS): CodexTable {
  return hookTable(hooks, relay, group);
}

/** The hash of each hook, by its key under `hooks.state`. `positionOf` gives our group's place in that hook's list in `source`. */
export function trustedHashes(
  table: CodexTable,
  source: string,
  positionOf: (hook: string) => number,
): Map<string, string> {
  return new Map(
    Object.entries(table).map(([hook, { hooks }]) => {
      const event_name = hook.replace(/\B[A-Z]/g, '_$&').toLowerCase();
      const identity = { event_name, hooks: hooks.map((handler) => ({ async: false, ...handler })) };
      return [`${source}:${event_name}:${positionOf(hook)}:0`, `sha256:${hash('sha256', JSON.stringify(identity))}`];
    }),
  );
}
