// The daemon's side of plugin.py.
import type { ToolResult } from '../../engine/call.ts';
import type { Outcome } from '../../engine/decision.ts';
import { asObject, asText, isObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { EventName } from '../../engine/vocabulary.ts';
import type { Answer, Message } from '../host.ts';
import { pluginMessage } from '../python-plugin.ts';
import { tools } from './tools.ts';

export const OBSERVED_HOOKS: ReadonlyMap<string, EventName> = new Map([
  ['on_session_start', 'session.start'],
  ['pre_llm_call', 'input.submit'],
  ['pre_api_request', 'model.before_request'],
  ['pre_approval_request', 'permission.request'],
  ['subagent_start', 'subagent.start'],
  ['subagent_stop', 'subagent.stop'],
  ['on_session_end', 'turn.stop'],
  ['on_session_finalize', 'session.end'],
]);

const CONVERSATION_EVENTS: readonly EventName[] = ['session.start', 'input.submit', 'turn.stop', 'session.end'];

/** A subagent has a session and a turn of its own, and a `smart` approval is asked of a model. */
function isFalseSignal(event: EventName, { platform, surface }: JsonObject): boolean {
  return (
    (platform === 'subagent' && CONVERSATION_EVENTS.includes(event)) ||
    (event === 'permission.request' && surface === 'smart')
  );
}

/** Most tools give an object as JSON text, whose escapes would hide from a step what the model reads. */
function unwrapped(result: Json): Json {
  try {
    return typeof result === 'string' && result.startsWith('{') ? JSON.parse(result) : result;
  } catch {
    return result;
  }
}

function resultOf(result: Json): ToolResult {
  const value = unwrapped(result);
  const record = asObject(value);
  const fields = ['output', 'content', 'error'].filter((name) => asText(record[name]));
  return {
    value,
    status: record.error || record.exit_code ? 'error' : 'success',
    textPaths: fields.length > 0 ? fields.map((name) => [name]) : undefined,
    rendered: asText(result),
  };
}

export function decode(payload: JsonObject, directory: string): Message {
  const kwargs = asObject(payload.kwargs);
  const message = pluginMessage(payload, directory, asText(kwargs.session_id) ?? asText(kwargs.parent_session_id));
  const common = { sessionId: message.sessionId, cwd: message.directory, native: payload };
  if (payload.hook === 'tool_execution') {
    const tool = tools.call(kwargs.tool_name, kwargs.args, kwargs.tool_call_id);
    if (payload.result === undefined) return { ...message, call: { ...common, event: 'tool.before', tool } };
    return {
      ...message,
      call: { ...common, event: 'tool.after', tool: { ...tool, result: resultOf(payload.result) } },
    };
  }
  const event = OBSERVED_HOOKS.get(String(payload.hook));
  if (!event || isFalseSignal(event, kwargs)) return message;
  const prompt = event === 'input.submit' ? asText(kwargs.user_message) : undefined;
  return { ...message, call: { ...common, event, turnId: asText(kwargs.turn_id), prompt } };
}

export function encode({ payload }: Message, outcome: Outcome): Answer {
  const rewraps = outcome.verdict === 'redacted' && typeof payload.result === 'string' && isObject(outcome.result);
  return { body: rewraps ? { ...outcome, result: JSON.stringify(outcome.result) } : outcome };
}
