// The daemon's side of middleware.py.
import type { ToolResult } from '../../engine/call.ts';
import type { Outcome } from '../../engine/decision.ts';
import { asObject, asText, isObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { EventName } from '../../engine/vocabulary.ts';
import type { Answer, Message } from '../host.ts';
import { pluginMessage } from '../python-plugin.ts';
import { unreadablePayload } from '../tools.ts';
import { tools } from './tools.ts';

export const OBSERVED_HOOKS: ReadonlyMap<string, EventName> = new Map([
  ['on_reply', 'input.submit'],
  ['on_model_call', 'model.before_request'],
  ['permission_asked', 'permission.request'],
  ['compressed', 'compact.after'],
  ['replied', 'turn.stop'],
]);

const FAILED_STATES = ['error', 'interrupted', 'denied'] as const;

function inputOf(text: Json | undefined): Json {
  try {
    return JSON.parse(asText(text) ?? '{}');
  } catch {
    throw unreadablePayload("The tool's input is not JSON.");
  }
}

function resultOf({ content = [], metadata, state }: JsonObject): ToolResult {
  const blocks = Array.isArray(content) ? content.map(asObject) : [];
  return {
    value: { content, metadata: metadata ?? {} },
    status: FAILED_STATES.find((each) => each === state) ?? 'success',
    textPaths: blocks.flatMap(({ text }, at) => (typeof text === 'string' ? [['content', at, 'text']] : [])),
  };
}

export function decode(payload: JsonObject, directory: string): Message {
  const message = pluginMessage(payload, directory, asText(payload.session_id));
  const common = { sessionId: message.sessionId, cwd: message.directory, native: payload };
  if (payload.hook === 'on_acting') {
    const { name, input, id } = asObject(payload.tool_call);
    const tool = tools.call(name, inputOf(input), id);
    if (!isObject(payload.item)) return { ...message, call: { ...common, event: 'tool.before', tool } };
    return { ...message, call: { ...common, event: 'tool.after', tool: { ...tool, result: resultOf(payload.item) } } };
  }
  const event = OBSERVED_HOOKS.get(String(payload.hook));
  // A reply with no prompt is an earlier one going on.
  if (!event || payload.prompt === null) return message;
  return { ...message, call: { ...common, event, prompt: asText(payload.prompt) } };
}

/** The plugin lays a new result over the old one, so it must have a `content` to take the old one's place. */
export function encode(_: Message, outcome: Outcome): Answer {
  if (outcome.verdict !== 'redacted' || Array.isArray(asObject(outcome.result).content)) return { body: outcome };
  const text = asText(outcome.result) ?? JSON.stringify(outcome.result);
  return { body: { ...outcome, result: { content: [{ type: 'text', text }], metadata: {} } } };
}
