// Claude Code's command hooks: the route for `reins hook claude --print`.
import type { Outcome } from '../../engine/decision.ts';
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';
import { decodeCommandHook, denial, hookOutput } from '../command-hooks.ts';
import type { Answer, Message } from '../host.ts';
import { TURN_ENDED } from '../support.ts';
import { CLAUDE_HOOKS, isInlineCommand } from './hooks.ts';
import { textPathsOf, tools } from './tools.ts';

export function decodeSettingsHook(payload: JsonObject, directory: string): Message {
  const message = decodeCommandHook(payload, directory, tools, CLAUDE_HOOKS);
  const { call } = message;
  if (payload.hook_event_name === 'PostToolBatch') return { ...message, endsBatch: true };
  if (call?.tool?.result?.status !== 'success') return message;
  const result = { ...call.tool.result, textPaths: textPathsOf(call.tool.result.value) };
  return { ...message, call: { ...call, tool: { ...call.tool, result } } };
}

export function encodeSettingsHook(message: Message, outcome: Outcome): Answer {
  const { call } = message;
  const result = call?.tool?.result;
  switch (outcome.verdict) {
    case 'allowed':
      return { body: {} };
    case 'blocked':
      return {
        body:
          call && !isInlineCommand(message) ? denial(outcome.reason) : { decision: 'block', reason: outcome.reason },
      };
    case 'rewritten':
      // With no decision beside it, the host's permission check runs on the new input.
      return { body: hookOutput('PreToolUse', { updatedInput: outcome.input }) };
    case 'redacted':
    case 'withheld': {
      const replacement =
        outcome.verdict === 'redacted' ? outcome.result : saying(outcome.reason, result?.value ?? null);
      if (result?.status === 'success' && replacement !== undefined) {
        return { body: hookOutput('PostToolUse', { updatedToolOutput: replacement }) };
      }
      // After a failed call Claude Code ignores this, and the turn is ended at PostToolBatch.
      return { body: { continue: false, stopReason: TURN_ENDED }, instead: 'end_turn' };
    }
  }
}

/** A result in the shape of `original` that holds only `text`. Claude Code sends the original in place of any other shape. */
function saying(text: string, original: Json): Json | undefined {
  if (typeof original === 'string') return text;
  if (Array.isArray(original)) return [{ type: 'text', text }];
  const record = asObject(original);
  switch (textPathsOf(original)?.[0]?.[0]) {
    case 'stdout':
      return { stdout: text, stderr: '', interrupted: false, isImage: false };
    case 'file':
      return { ...record, file: { ...asObject(record.file), content: text } };
    case 'content':
      return { ...record, content: text };
    default:
      return undefined;
  }
}
