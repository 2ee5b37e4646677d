import type { Outcome } from '../../engine/decision.ts';
import { asObject, asText, type Json, type JsonObject } from '../../engine/json.ts';
import { decodeCommandHook } from '../command-hooks.ts';
import { modelText } from '../gemini/family.ts';
import type { Answer, Message, Route } from '../host.ts';
import { BATCH_HOOK, firmDenial, replacement } from './hooks.ts';
import { tools } from './tools.ts';

/** Qwen Code cuts an answer off at 1 MiB, cannot then parse it, and sends the original. */
const LONGEST_ANSWER_BYTES = 1_000_000;
const TOO_LONG =
  'The tool ran, but Reins withheld its result: the policy changed it, and it is too long for Qwen Code to take back. Ask for a smaller part.';

const MOST_WAITING = 256;

/** What is to stand for each failed call's output, from that call's own hook until the hook of its batch. */
const waiting = new Map<string, string>();

/** Installed hooks fire under a launch too, and must not take what waits for the launch's. */
const keyOf = ({ payload, sessionId }: Message, callId: Json | undefined) =>
  JSON.stringify([payload.route, sessionId, callId]);

export function decode(payload: JsonObject, directory: string, route: Route): Message {
  const message: Message = {
    ...decodeCommandHook(payload, directory, tools),
    payload: { ...payload, route },
    proof: 'live',
  };
  // The same hook follows every tool result, with no prompt, and carries a subagent's task.
  const isFalseSignal = message.call?.event === 'input.submit' && (!asText(payload.prompt) || payload.agent_id != null);
  return isFalseSignal ? { ...message, call: undefined } : message;
}

export function encode(message: Message, outcome: Outcome): Answer {
  switch (outcome.verdict) {
    case 'allowed':
      return message.payload.hook_event_name === BATCH_HOOK ? endBatch(message) : { body: {} };
    case 'blocked':
      return { body: firmDenial(outcome.reason) };
    case 'rewritten':
      return {
        body: firmDenial('The policy rewrote this call, which Qwen Code cannot apply, so it did not run.'),
        instead: 'deny',
      };
    case 'withheld':
      return replace(message, outcome.reason);
    case 'redacted': {
      const text = modelText(outcome.result);
      // The model gets a new result as an error, so one that only the screen would show is not sent.
      if (text === modelText(message.call?.tool?.result?.value)) return { body: {} };
      const fits = Buffer.byteLength(JSON.stringify(text)) <= LONGEST_ANSWER_BYTES;
      return fits ? replace(message, text) : { ...replace(message, TOO_LONG), instead: 'withhold' };
    }
  }
}

function replace(message: Message, text: string): Answer {
  const { hook_event_name, tool_call_id } = message.payload;
  if (hook_event_name !== 'PostToolUseFailure') return { body: replacement(text) };
  waiting.set(keyOf(message, tool_call_id), text);
  const [oldest] = waiting.keys();
  if (oldest && waiting.size > MOST_WAITING) waiting.delete(oldest);
  return { body: {} };
}

/** The answer to a batch replaces the result of its last call, and of no other. */
function endBatch(message: Message): Answer {
  const texts = [message.payload.tool_calls ?? []].flat().map((call) => {
    const key = keyOf(message, asObject(call).tool_call_id);
    const text = waiting.get(key);
    waiting.delete(key);
    return text;
  });
  const last = texts.pop();
  const body = last === undefined ? {} : replacement(last);
  return texts.some((text) => text !== undefined) ? { body, instead: 'stop_agent' } : { body };
}
