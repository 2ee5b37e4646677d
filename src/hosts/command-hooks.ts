// The command-hook dialect that Claude Code introduced and that other agents copy.
import { resolve } from 'node:path';
import type { Call, ToolResult } from '../engine/call.ts';
import { asText, type JsonObject } from '../engine/json.ts';
import type { EventName } from '../engine/vocabulary.ts';
import type { Message } from './host.ts';
import { type ToolTable, unreadablePayload } from './tools.ts';

export const HOOK_EVENTS: ReadonlyMap<string, EventName> = new Map([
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

export function decodeCommandHook(payload: JsonObject, directory: string, tools: ToolTable): Message {
  const hook = asText(payload.hook_event_name);
  if (!hook) throw unreadablePayload('It names no hook event.');
  const sessionId = asText(payload.session_id) ?? null;
  const cwd = resolve(directory, asText(payload.cwd) ?? '.');
  const message = { payload, sessionId, directory: cwd };
  const event = HOOK_EVENTS.get(hook);
  if (!event || isFalseSignal(event, payload)) return message;

  const hasTool = event === 'tool.before' || event === 'tool.after' || event === 'permission.request';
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

/** The one form of denial that no other hook's `allow` cancels. */
export function denial(reason: string): JsonObject {
  return hookOutput('PreToolUse', { permissionDecision: 'deny', permissionDecisionReason: reason });
}
