import type { Outcome } from '../../engine/decision.ts';
import { asObject, asText, type Json, type JsonObject } from '../../engine/json.ts';
import { textPathsOf } from '../claude/tools.ts';
import { decodeCommandHook, denial, hookOutput, plainText } from '../command-hooks.ts';
import type { Answer, Message } from '../host.ts';
import { tools } from './tools.ts';

/** All hooks come from one table, so any of them shows that the enforcing ones run. */
export function decode(payload: JsonObject, directory: string): Message {
  const message: Message = { ...decodeCommandHook(payload, directory, tools), proof: 'live' };
  if (!message.call) return message;
  const call = { ...message.call, turnId: asText(payload.request_set_id) ?? message.call.turnId };
  if (call.tool?.result?.status !== 'success') return { ...message, call };
  // Qoder's tools keep their results in the shapes of Claude Code's.
  const result = { ...call.tool.result, textPaths: textPathsOf(call.tool.result.value) };
  return { ...message, call: { ...call, tool: { ...call.tool, result } } };
}

/** Of an object with a `stdout`, Qoder shows the model only that; of any other object, its JSON. */
function toolOutput(result: Json): Json {
  const { stdout, stderr, file } = asObject(result);
  if (typeof stdout !== 'string') return asText(asObject(file).content) ?? result;
  return { ...asObject(result), stdout: plainText([stdout, stderr].filter(asText).join('\n')), stderr: '' };
}

export function encode({ call }: Message, outcome: Outcome): Answer {
  switch (outcome.verdict) {
    case 'allowed':
      return { body: {} };
    case 'blocked':
      return { body: denial(outcome.reason) };
    case 'rewritten':
      return { body: hookOutput('PreToolUse', { updatedInput: outcome.input }) };
    case 'redacted':
    case 'withheld': {
      const result = outcome.verdict === 'redacted' ? outcome.result : outcome.reason;
      if (call?.tool?.result?.status === 'success')
        return { body: hookOutput('PostToolUse', { updatedToolOutput: toolOutput(result) }) };
      // The reason for denying a failure takes the place of its output.
      return { body: { decision: 'deny', reason: plainText(asObject(result).error ?? result) } };
    }
  }
}
