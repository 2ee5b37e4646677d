// The daemon's side of the plugin (hooks.plugin.ts).
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Call, ToolCall, ToolResult } from '../../engine/call.ts';
import type { Outcome } from '../../engine/decision.ts';
import { asObject, asText, type Json, type JsonObject } from '../../engine/json.ts';
import type { EventName } from '../../engine/vocabulary.ts';
import type { Answer, Message } from '../host.ts';
import { textsUnder, unreadablePayload } from '../tools.ts';
import { isCommandFollowUp, OBSERVED_HOOKS } from './events.ts';
import { tools } from './tools.ts';

/** Calls any other tool. That tool has a before hook of its own, but its result comes only inside the wrapper's. */
const WRAPPER = 'tool_call';

const CODE_MODE_OFF =
  'Reins stopped this call: it cannot check the results of tools that are called from code. ' +
  "Ask the user to switch off Code Mode, and the code mode of Tool Search, in OpenClaw's settings.";

const UNATTENDED_CODE =
  'Reins stopped this call: it cannot check what the command or the script of an automation does and prints. ' +
  'Schedule an `agentTurn`, whose tool calls are checked, or ask the user to add this automation.';

const FOLLOW_UP_HIDDEN =
  'Reins ended this turn: the output of the approved command holds something that the policy hides.';

function callsToolsFromCode({ toolName, toolKind }: JsonObject): boolean {
  return toolKind === 'code_mode_exec' || toolName === 'tool_search_code';
}

/** Why no policy could be enforced on what this call starts, if that is so. */
function beyondChecking(event: JsonObject): string | undefined {
  if (callsToolsFromCode(event)) return CODE_MODE_OFF;
  // OpenClaw takes these fields at several depths.
  const runsCode =
    event.toolName === 'automations' && textsUnder(event.params, ['command', 'argv', 'script']).length > 0;
  return runsCode ? UNATTENDED_CODE : undefined;
}

/** What the wrapper tells the model, if that is just the JSON of a tool and its result. */
function envelopeOf({ toolName, result }: JsonObject): JsonObject | undefined {
  const { content } = asObject(result);
  if (toolName !== WRAPPER || !Array.isArray(content) || content.length !== 1) return undefined;
  try {
    const envelope = asObject(JSON.parse(String(asObject(content[0]).text)));
    return Array.isArray(asObject(envelope.result).content) ? envelope : undefined;
  } catch {
    return undefined;
  }
}

function statusOf(value: Json, isError: boolean): ToolResult['status'] {
  const { status, exitCode } = asObject(asObject(value).details);
  if (status === 'blocked') return 'denied';
  return isError || exitCode || status === 'error' || status === 'failed' ? 'error' : 'success';
}

/** Where OpenClaw offers `exec` and `process` to Codex, their results come under other names. */
const usualName = (name: Json | undefined) => asText(name)?.replace(/^(gateway|sandbox|node)_(?=(exec|process)$)/, '');

function finishedCall(event: JsonObject): ToolCall {
  const envelope = envelopeOf(event);
  const { id, args } = asObject(event.args);
  const wrapped =
    event.toolName === WRAPPER && (asText(asObject(envelope?.tool).name) ?? asText(id)?.split(':').at(-1));
  const tool = wrapped
    ? tools.call(wrapped, args ?? {}, event.toolCallId)
    : tools.call(usualName(event.toolName), event.args, event.toolCallId);
  const value = (envelope ?? event).result ?? null;
  return { ...tool, result: { value, status: statusOf(value, event.isError === true) } };
}

/** A reset stops a subagent, as far as the hooks can tell, and a subagent's task is not the user's turn. */
function isFalseSignal(name: EventName, event: JsonObject, context: JsonObject): boolean {
  if (name === 'subagent.stop') return event.targetKind !== 'subagent';
  return (name === 'input.submit' || name === 'turn.stop') && String(context.sessionKey).includes(':subagent:');
}

function meaningOf(hook: string, event: JsonObject, context: JsonObject): Pick<Call, 'event' | 'tool'> | undefined {
  if (hook === 'tool_result_middleware') return { event: 'tool.after', tool: finishedCall(event) };
  if (hook === 'before_tool_call' || hook === 'recheck') {
    if (event.toolName === WRAPPER) return undefined;
    const name = callsToolsFromCode(event) ? 'code_mode' : event.toolName;
    return { event: 'tool.before', tool: tools.call(name, event.params, event.toolCallId) };
  }
  if (hook === 'before_agent_run' && isCommandFollowUp(context)) {
    const result: ToolResult = { value: event.prompt ?? '', status: 'success' };
    return { event: 'tool.after', tool: { ...tools.call('exec', {}, context.runId), result } };
  }
  const name = hook === 'before_agent_run' ? 'input.submit' : OBSERVED_HOOKS.get(hook);
  return name && !isFalseSignal(name, event, context) ? { event: name } : undefined;
}

export function decode(payload: JsonObject, directory: string): Message {
  const hook = asText(payload.hook);
  if (!hook) throw unreadablePayload('It names no hook.');
  const [event, context] = [asObject(payload.event), asObject(payload.ctx)];
  const sessionId = asText(context.sessionId ?? context.requesterSessionKey ?? context.sessionKey) ?? null;
  const cwd = resolve(directory, asText(payload.cwd)?.replace(/^~(?=\/|$)/, homedir) ?? '.');
  const meaning = meaningOf(hook, event, context);
  const prompt = meaning?.event === 'input.submit' ? asText(event.prompt) : undefined;
  return {
    payload,
    sessionId,
    directory: cwd,
    call: meaning && { ...meaning, sessionId, cwd, turnId: asText(context.runId), prompt, native: payload },
    recheck: hook === 'recheck',
    proof: hook === 'unloaded' ? 'lost' : 'live',
  };
}

export function encode({ payload }: Message, outcome: Outcome): Answer {
  const event = asObject(payload.event);
  const reason = (payload.hook === 'before_tool_call' || payload.hook === 'recheck') && beyondChecking(event);
  if (reason && outcome.verdict !== 'blocked') return { body: { verdict: 'blocked', reason }, instead: 'deny' };
  if (outcome.verdict !== 'redacted') return { body: outcome };
  if (payload.hook === 'before_agent_run')
    return { body: { verdict: 'withheld', reason: FOLLOW_UP_HIDDEN }, instead: 'end_turn' };
  const envelope = envelopeOf(event);
  if (!envelope) return { body: outcome };
  const details = { ...envelope, result: outcome.result };
  const content = [{ type: 'text', text: JSON.stringify(details, null, 2) }];
  return { body: { verdict: 'redacted', result: { ...asObject(event.result), content, details } } };
}
