// The daemon's side of the plugin (hooks.plugin.ts).
import { resolve } from 'node:path';
import type { Call, ToolResult } from '../../engine/call.ts';
import { asObject, asText, type Json, type JsonObject } from '../../engine/json.ts';
import type { EventName } from '../../engine/vocabulary.ts';
import type { Message } from '../host.ts';
import { unreadablePayload } from '../tools.ts';
import { tools } from './tools.ts';

/** What each hook or bus event means in the user's own session. */
export const EVENTS: ReadonlyMap<string, EventName> = new Map([
  ['session.created', 'session.start'],
  ['chat.message', 'input.submit'],
  ['chat.params', 'model.before_request'],
  ['tool.execute.before', 'tool.before'],
  ['tool.execute.after', 'tool.after'],
  ['tool.failed', 'tool.after'],
  ['permission.asked', 'permission.request'],
  ['experimental.session.compacting', 'compact.before'],
  ['session.compacted', 'compact.after'],
  ['session.idle', 'turn.stop'],
]);

/** A subagent is a session of its own, which is given each task as a message. */
const SUBAGENT_EVENTS: ReadonlyMap<string, EventName | undefined> = new Map([
  ...EVENTS,
  ['session.created', undefined],
  ['chat.message', 'subagent.start'],
  ['session.idle', 'subagent.stop'],
]);

function resultOf(hook: string, input: JsonObject, value: Json): ToolResult {
  if (hook === 'tool.failed') return { value, status: input.interrupted ? 'interrupted' : 'error' };
  const { output, metadata, isError } = asObject(value);
  const status = isError || asObject(metadata).exit ? 'error' : 'success';
  return { value, status, textPaths: typeof output === 'string' ? [['output']] : undefined };
}

function detailsOf(event: EventName, hook: string, input: JsonObject, output: Json): Pick<Call, 'tool' | 'prompt'> {
  const { args, parts } = asObject(output);
  if (event === 'tool.before') return { tool: tools.call(input.tool, args, input.callID) };
  if (event === 'tool.after')
    return {
      tool: { ...tools.call(input.tool, input.args ?? {}, input.callID), result: resultOf(hook, input, output) },
    };
  if (event === 'permission.request')
    return { tool: tools.call(input.permission, input.metadata ?? {}, asObject(input.tool).callID) };
  if (event !== 'input.submit' || !Array.isArray(parts)) return {};
  return { prompt: parts.flatMap((part) => asText(asObject(part).text) ?? []).join('\n') };
}

export function decode(payload: JsonObject, directory: string): Message {
  const hook = asText(payload.hook);
  if (!hook) throw unreadablePayload('It names no hook.');
  const input = asObject(payload.input);
  const sessionId = asText(input.sessionID) ?? null;
  const cwd = resolve(directory, asText(payload.cwd) ?? '.');
  const event = (payload.subagent ? SUBAGENT_EVENTS : EVENTS).get(hook);
  const call = event && {
    event,
    sessionId,
    cwd,
    ...detailsOf(event, hook, input, payload.output ?? null),
    native: payload,
  };
  return { payload, sessionId, directory: cwd, call, proof: 'live' };
}
