import type { JsonObject } from '../../engine/json.ts';
import { quoteForShell } from '../../process/quote.ts';
import { denial, HOOK_EVENTS, type HookTable, hookTable } from '../command-hooks.ts';
import type { LaunchRequest } from '../host.ts';
import { HOOK_TIMEOUT_MS } from '../support.ts';

/** It reports no event. It is the only hook that can change a failed call's output. */
export const BATCH_HOOK = 'PostToolBatch';

/** Puts text in the place of a result. In spite of the names, the turn goes on. */
export const replacement = (text: string): JsonObject => ({ continue: false, stopReason: text });

/** Of several hooks' `permissionDecision` the last wins, but any hook's `continue: false` stops the call. */
export const firmDenial = (reason: string): JsonObject => ({ ...denial(reason), ...replacement(reason) });

const WAY_OUT =
  'Run `reins doctor`. If Reins has been removed, delete the hooks that name it from the settings of Qwen Code.';

/** For a relay that cannot run. Exit 2 would hide no result, and would lose to another hook's `allow`. */
const LAST_WORDS: Readonly<Record<string, JsonObject>> = {
  PreToolUse: firmDenial(`Reins could not check this call, so it did not run. ${WAY_OUT}`),
  PostToolUse: replacement(`The tool ran, but Reins could not check its result and withheld it. ${WAY_OUT}`),
};

/** `printed` commands bring their own last words, which tell a teammate how to get Reins. */
export function qwenTable(relay: LaunchRequest['relay'], { printed = false } = {}): HookTable {
  const group = (command: string) => ({ hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT_MS / 1000 }] });
  const table = hookTable(HOOK_EVENTS, relay, (command, _closed, hook) => {
    const lastWord = printed ? undefined : LAST_WORDS[hook];
    return group(lastWord ? `(${relay.open}) || echo ${quoteForShell(JSON.stringify(lastWord))}` : command);
  });
  return { ...table, [BATCH_HOOK]: group(relay.open) };
}
