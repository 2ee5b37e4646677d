import type { Outcome } from '../../engine/decision.ts';
import { asObject, type JsonObject } from '../../engine/json.ts';
import { decodeCommandHook, hookOutput } from '../command-hooks.ts';
import type { Answer, Message } from '../host.ts';
import { modelText } from './family.ts';
import { GEMINI_HOOKS } from './hooks.ts';
import { tools } from './tools.ts';

export function decode(payload: JsonObject, directory: string): Message {
  const message: Message = { ...decodeCommandHook(payload, directory, tools, GEMINI_HOOKS), proof: 'live' };
  const { call } = message;
  const isFalseSignal =
    (call?.event === 'compact.before' && payload.trigger !== 'manual') ||
    (call?.event === 'permission.request' && payload.notification_type !== 'ToolPermission');
  if (isFalseSignal) return { ...message, call: undefined };
  const { type, command } = asObject(payload.details);
  // A request for permission names no tool, but a shell command is known by its details.
  if (call && type === 'exec')
    return { ...message, call: { ...call, tool: tools.call('run_shell_command', { command }, undefined) } };
  if (!call?.tool?.result || !asObject(payload.tool_response).error) return message;
  return { ...message, call: { ...call, tool: { ...call.tool, result: { ...call.tool.result, status: 'error' } } } };
}

export function encode({ call }: Message, outcome: Outcome): Answer {
  switch (outcome.verdict) {
    case 'allowed':
      return { body: {} };
    case 'blocked':
      // Gemini CLI hides a failed call from the person, and shows only the message.
      return { body: { decision: 'deny', reason: outcome.reason, systemMessage: outcome.reason } };
    case 'withheld':
      return { body: { decision: 'deny', reason: outcome.reason } };
    case 'rewritten':
      return { body: hookOutput('BeforeTool', { tool_input: outcome.input }) };
    case 'redacted': {
      // The model gets a new result as an error, so one that only the screen would show is not sent.
      const reason = modelText(outcome.result);
      return { body: reason === modelText(call?.tool?.result?.value) ? {} : { decision: 'deny', reason } };
    }
  }
}
