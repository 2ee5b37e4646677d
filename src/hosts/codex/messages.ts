import type { ToolCall } from '../../engine/call.ts';
import type { Outcome } from '../../engine/decision.ts';
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';
import { decodeCommandHook, denial, hookOutput, plainText } from '../command-hooks.ts';
import type { Answer, Message } from '../host.ts';
import { CODEX_HOOKS } from './hooks.ts';
import { tools } from './tools.ts';

export function decode(payload: JsonObject, directory: string): Message {
  const message: Message = { ...decodeCommandHook(payload, directory, tools, CODEX_HOOKS), proof: 'live' };
  // A subagent's task comes through the same hook as a person's prompt.
  const isTask = message.call?.event === 'input.submit' && payload.agent_id != null;
  return isTask ? { ...message, call: undefined } : message;
}

export function encode({ call }: Message, outcome: Outcome): Answer {
  switch (outcome.verdict) {
    case 'allowed':
      return { body: {} };
    case 'blocked':
      return { body: denial(outcome.reason) };
    case 'rewritten':
      if (!canTake(call?.tool, outcome.input)) {
        const reason = 'The policy rewrote this call in a way that Codex cannot apply, so it did not run.';
        return { body: denial(reason), instead: 'deny' };
      }
      // Codex takes a new input only with `allow`, which grants nothing there: its own approvals still follow.
      return { body: hookOutput('PreToolUse', { permissionDecision: 'allow', updatedInput: outcome.input }) };
    case 'redacted':
      return { body: { decision: 'block', reason: textOf(outcome.result) } };
    case 'withheld':
      return { body: { decision: 'block', reason: outcome.reason } };
  }
}

/** Of a command or a patch, Codex takes the new text and drops any other field. */
function canTake(tool: ToolCall | undefined, { command, ...others }: JsonObject): boolean {
  return !tool?.portableName || (typeof command === 'string' && Object.keys(others).length === 0);
}

/** Of an MCP result, the model reads the structured part if there is one. */
function textOf(result: Json): string {
  const { structuredContent, content } = asObject(result);
  return plainText(structuredContent ?? content ?? result);
}
