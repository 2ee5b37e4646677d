// The command-hook dialect that Claude Code introduced and that other agents copy.
import { resolve } from 'node:path';
import type { Call, ToolResult } from '../engine/call.ts';
import { type Capabilities, FULL } from '../engine/capabilities.ts';
import { asObject, asText, type Json, type JsonObject } from '../engine/json.ts';
import type { EventName } from '../engine/vocabulary.ts';
import type { LaunchRequest, Message } from './host.ts';
import { type ToolTable, unreadablePayload } from './tools.ts';

/** A host's hooks by name, and the event that each reports. */
export type HookEvents = ReadonlyMap<string, EventName>;

export const HOOK_EVENTS: HookEvents = new Map([
  ['SessionStart', 'session.start'],
  ['UserPromptSubmit', 'input.submit'],
  ['PreToolUse', 'tool.before'],
  ['PostToolUse', 'tool.after'],
  ['PostToolUseFailure', 'tool.after'],
  ['PermissionRequest', 'permission.request'],
  ['PreCompact', 'compact.before'],
  ['PostCompact', 'compact.after'],
  ['SubagentStart', 'subagent.start'],
  ['SubagentStop', 'subagent.stop'],
  ['Stop', 'turn.stop'],
  ['SessionEnd', 'session.end'],
]);

/** The events of a capability table that these hooks give in full. */
export function reportedBy(hooks: HookEvents): Capabilities['events'] {
  return Object.fromEntries([...hooks.values()].map((event) => [event, FULL]));
}

/** The hooks less the costly one before each model request, unless `events` has that. */
export function hooksFor(hooks: HookEvents, events: LaunchRequest['events']): HookEvents {
  return new Map([...hooks].filter(([, event]) => event !== 'model.before_request' || events.has(event)));
}

/** The one group that Reins adds to each hook's list, by the hook's name. */
export type HookTable<Group extends JsonObject = JsonObject> = Readonly<Record<string, Group>>;

/** Only the tool hooks are `closed`: elsewhere a failure would refuse a prompt, or keep a turn from ever ending. */
export function hookTable<Group extends JsonObject>(
  hooks: HookEvents,
  relay: LaunchRequest['relay'],
  group: (command: string, closed: boolean, hook: string) => Group,
): HookTable<Group> {
  return Object.fromEntries(
    [...hooks].map(([hook, event]) => {
      const closed = event === 'tool.before' || event === 'tool.after';
      return [hook, group(closed ? relay.closed : relay.open, closed, hook)];
    }),
  );
}

/** The `hooks` value of a settings file: the table's groups, after those that are `given`. */
export function hookLists(table: HookTable, given?: Json): JsonObject {
  const lists = Object.entries(table).map(([hook, group]) => [hook, [asObject(given)[hook] ?? [], group].flat()]);
  return { ...asObject(given), ...Object.fromEntries(lists) };
}

/** Compaction restarts the session and stops a nameless subagent, as far as the hooks can tell. */
function isFalseSignal(event: EventName, payload: JsonObject): boolean {
  return (
    (event === 'session.start' && payload.source === 'compact') ||
    (event === 'subagent.stop' && payload.agent_type === '')
  );
}

function resultOf(payload: JsonObject): ToolResult {
  if (payload.hook_event_name !== 'PostToolUseFailure')
    return { value: payload.tool_response ?? null, status: 'success' };
  const interrupted = payload.is_interrupt === true;
  return {
    value: { is_error: true, error: payload.error ?? '', is_interrupt: interrupted },
    status: interrupted ? 'interrupted' : 'error',
    textPaths: [['error']],
  };
}

export function decodeCommandHook(
  payload: JsonObject,
  directory: string,
  tools: ToolTable,
  hooks = HOOK_EVENTS,
): Message {
  const hook = asText(payload.hook_event_name);
  if (!hook) throw unreadablePayload('It names no hook event.');
  const sessionId = asText(payload.session_id) ?? null;
  const cwd = resolve(directory, asText(payload.cwd) ?? '.');
  const message = { payload, sessionId, directory: cwd };
  const event = hooks.get(hook);
  if (!event || isFalseSignal(event, payload)) return message;

  const hasTool =
    event === 'tool.before' || event === 'tool.after' || (event === 'permission.request' && 'tool_name' in payload);
  const tool = hasTool ? tools.call(payload.tool_name, payload.tool_input, payload.tool_use_id) : undefined;
  const call: Call = {
    event,
    sessionId,
    cwd,
    tool: tool && event === 'tool.after' ? { ...tool, result: resultOf(payload) } : tool,
    turnId: asText(payload.prompt_id ?? payload.turn_id),
    prompt: event === 'input.submit' ? asText(payload.prompt) : undefined,
    native: payload,
  };
  return { ...message, call };
}

export function hookOutput(hookEventName: string, fields: JsonObject): JsonObject {
  return { hookSpecificOutput: { hookEventName, ...fields } };
}

export function denial(reason: string): JsonObject {
  return hookOutput('PreToolUse', { permissionDecision: 'deny', permissionDecisionReason: reason });
}

/** A result as plain text, for a host that takes nothing else in its place. It is never empty, which would count as no answer. */
export function plainText(content: Json | undefined): string {
  const blockText = (block: Json) => {
    const { text = asObject(asObject(block).resource).text } =
      typeof block === 'string' ? { text: block } : asObject(block);
    return typeof text === 'string' ? text : '[Reins left out a part that is not text.]';
  };
  const text = Array.isArray(content)
    ? content.map(blockText).join('\n')
    : typeof content === 'string'
      ? content
      : JSON.stringify(content ?? null);
  return text.trim() ? text : '(empty)';
}
