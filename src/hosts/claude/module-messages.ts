// The daemon's side of the in-process module (module.plugin.ts).
import { resolve } from 'node:path';
import type { Call, ToolResult } from '../../engine/call.ts';
import { asObject, asText, type JsonObject } from '../../engine/json.ts';
import { decodeCommandHook } from '../command-hooks.ts';
import type { Message } from '../host.ts';
import { unreadablePayload } from '../tools.ts';
import { CLAUDE_HOOKS } from './hooks.ts';
import { textPathsOf, tools } from './tools.ts';

function resultOf(outcome: JsonObject): ToolResult {
  const rendered = asText(outcome.text);
  if (outcome.isError !== true) {
    const value = outcome.result ?? null;
    return { value, status: 'success', textPaths: textPathsOf(value), rendered };
  }
  return {
    value: { is_error: true, error: rendered ?? '', is_interrupt: false },
    status: 'error',
    textPaths: [['error']],
  };
}

export function decodeModuleMessage(payload: JsonObject, directory: string): Message {
  // Every message is proof that the module runs, but for the one that it sends as it is switched off.
  if (payload.hook === 'classic')
    return { ...decodeCommandHook(asObject(payload.event), directory, tools, CLAUDE_HOOKS), payload, proof: 'live' };
  const sessionId = asText(payload.session_id) ?? null;
  const cwd = resolve(directory, asText(payload.cwd) ?? '.');
  const message: Message = { payload, sessionId, directory: cwd, proof: 'live' };
  const common = { sessionId, cwd, native: payload };
  const tool = () => tools.call(payload.tool_name, payload.tool_input, payload.tool_use_id);
  const withCall = (call: Call): Message => ({ ...message, call });
  switch (payload.hook) {
    case 'loaded':
      return message;
    case 'unloaded':
      return { ...message, proof: 'lost' };
    case 'turn.step':
      return withCall({ ...common, event: 'model.before_request' });
    case 'tool.call':
      return withCall({ ...common, event: 'tool.before', tool: tool() });
    case 'tool.run':
      return { ...withCall({ ...common, event: 'tool.before', tool: tool() }), recheck: true };
    case 'tool.result':
      return withCall({
        ...common,
        event: 'tool.after',
        tool: { ...tool(), result: resultOf(asObject(payload.outcome)) },
      });
    default:
      throw unreadablePayload('It names no hook.');
  }
}
