import { asText, type JsonObject } from '../../../engine/json.ts';
import { denial } from '../../command-hooks.ts';
import type { Answer, Message } from '../../host.ts';
import { GATEWAY_TOOLS, PROOF_ANSWER, PROOF_MODEL } from './terms.ts';

const isTrialCall = ({ model, hook_event_name }: JsonObject) =>
  model === PROOF_MODEL && hook_event_name === 'PreToolUse';

/** The trial turn is no event of the agent's, and the Gateway's own daemon judges the Gateway's tools. */
export function inHarness(message: Message): Message {
  const { payload } = message;
  const isOwn = payload.model !== PROOF_MODEL && !asText(payload.tool_name)?.startsWith(GATEWAY_TOOLS);
  return { ...message, call: isOwn ? message.call : undefined, proof: isTrialCall(payload) ? 'live' : undefined };
}

export const trialAnswer = ({ payload }: Message): Answer | undefined =>
  isTrialCall(payload) ? { body: denial(PROOF_ANSWER) } : undefined;
