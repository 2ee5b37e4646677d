// Runs inside Claude Code, with no Node APIs. It carries events to the daemon and applies the answers.
import { isObject, type Json, type JsonObject } from '../../engine/json.ts';
import {
  type Delivery,
  type PluginAnswer,
  PROOF_HEADER,
  parseTicket,
  RECOVERY_DEADLINE_MS,
  readAnswer,
  type Ticket,
  UNBOUND_STATUS,
  UNREACHABLE,
} from '../plugin-protocol.ts';
import type { Engine, On, ToolEvent, ToolOutcome } from './module-api.ts';

let lastTicket: Ticket | undefined;
let hasRunInline = false;
/** By call id, the input that the daemon passed, as JSON; after `tool.run`, the one that ran. */
const checkedInputs = new Map<string, string>();

/** Throws only if neither the daemon nor the recovery script answers. */
async function ask($: Engine, fields: JsonObject): Promise<PluginAnswer> {
  const [cwd, session_id] = await Promise.all([$.session.cwd(), $.session.id()]);
  const body = JSON.stringify({ ...fields, cwd, session_id });
  const folder = `${$.plugin.root}/..`;
  const startedAt = Date.now();
  let delivery: Delivery = 'unsent';
  // A call keeps its own, since another that is under way may drop the last.
  let ticket = lastTicket;
  try {
    ticket ??= parseTicket(await $.fs.read(`${folder}/ticket.json`));
    lastTicket = ticket;
    const reply = await $.http.fetch('http://reins/hook', {
      method: 'POST',
      socketPath: ticket.socket,
      headers: { authorization: ticket.callerSecret },
      timeoutMs: ticket.deadlineMs,
      body,
    });
    if (reply.status !== UNBOUND_STATUS) delivery = 'sent';
    if (reply.status === 200 && reply.headers[PROOF_HEADER] === ticket.daemonSecret) return readAnswer(reply.text);
  } catch (failure) {
    const timedOut = ticket !== undefined && Date.now() - startedAt >= ticket.deadlineMs;
    if (timedOut || /reset|closed/i.test(String(failure))) delivery = 'sent';
  }
  lastTicket = undefined;
  const recovery = ['/bin/sh', `${folder}/recover`, delivery];
  const answer = readAnswer((await $.process.run(recovery, { stdin: body, timeoutMs: RECOVERY_DEADLINE_MS })).stdout);
  if (answer.systemMessage) $.ui.log(answer.systemMessage);
  return answer;
}

/** Claude Code may put an input's keys in another order as it checks them. */
function canonical(input: JsonObject): string {
  return JSON.stringify(input, (_key, value) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
      : value,
  );
}

function split({ tool, tool_use_id, agentId, ...tool_input }: ToolEvent) {
  return { tool_name: tool, tool_use_id, agent_id: agentId, tool_input };
}

/** A failure's text stays a failure, and plain text can only be given as a denial. */
function replaced(outcome: ToolOutcome, result: Json): ToolOutcome {
  if (outcome.isError)
    return { deny: String((result as JsonObject).error).replace(/^<tool_use_error>|<\/tool_use_error>$/g, '') };
  if (typeof result === 'string' && typeof outcome.result !== 'string') return { deny: result };
  return { result, context: outcome.context };
}

/** Text that reaches the model because of an earlier tool call is checked as that tool's result would be. */
async function screened($: Engine, tool_name: string, text: string): Promise<string> {
  const answer = await ask($, { hook: 'tool.result', tool_name, tool_input: {}, outcome: { result: text } });
  if (answer.verdict === 'redacted') return String(answer.result);
  return answer.verdict === 'allowed' ? text : 'reason' in answer ? answer.reason : UNREACHABLE;
}

async function report($: Engine, event: JsonObject, next: (event: JsonObject) => Promise<JsonObject>) {
  await ask($, { hook: 'classic', event });
  return next(event);
}

export function register(on: On): void {
  on('tool.call', async ($, e, next) => {
    const call = split(e);
    const before = await ask($, { hook: 'tool.call', ...call });
    if ('reason' in before) return { deny: before.reason };
    const input = before.verdict === 'rewritten' ? before.input : call.tool_input;
    const { tool, tool_use_id, agentId } = e;
    checkedInputs.set(tool_use_id, canonical(input));
    try {
      const outcome = await next(before.verdict === 'rewritten' ? { ...input, tool, tool_use_id, agentId } : e);
      if (outcome.deny !== undefined) return outcome;
      const { result, text, isError } = outcome;
      const tool_input = JSON.parse(checkedInputs.get(tool_use_id) ?? 'null');
      const after = await ask($, { hook: 'tool.result', ...call, tool_input, outcome: { result, text, isError } });
      if ('reason' in after) return { deny: after.reason };
      return after.verdict === 'redacted' ? replaced(outcome, after.result) : outcome;
    } finally {
      checkedInputs.delete(tool_use_id);
    }
  }).catch(() => ({ deny: UNREACHABLE }));

  // The last moment before the tool runs, after every other hook and the permission dialog have had their say.
  on('tool.run', async ($, e, next) => {
    const call = split(e);
    const input = canonical(call.tool_input);
    if (checkedInputs.get(e.tool_use_id) !== input) {
      const answer = await ask($, { hook: 'tool.run', ...call });
      if ('reason' in answer) return { deny: answer.reason };
      if (checkedInputs.has(e.tool_use_id)) checkedInputs.set(e.tool_use_id, input);
    }
    return next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { deny: UNREACHABLE }));

  on('prompt.attachment', { type: 'edited_text_file' }, async ($, e, next) =>
    next({ ...e, text: await screened($, 'edited_text_file', e.text) }),
  ).catch(() => ({ text: null }));

  on('prompt.submit', { origin: { kind: 'task-notification' } }, async ($, e, next) =>
    next({ ...e, text: await screened($, 'task_notification', e.text) }),
  ).catch((_$, e, next) => (next.called ? next(e) : { drop: UNREACHABLE }));

  // A skill's inline commands are no tool calls, and their output becomes a part of its text.
  on('classic.PreSkillShellCommand', async ($, event, next) => {
    const answer = await ask($, { hook: 'classic', event });
    if ('reason' in answer) return { block: answer.reason };
    hasRunInline = true;
    return next(event);
  }).catch((_$, e, next) => (next.called ? next(e) : { block: UNREACHABLE }));

  on('skill.prompt', async ($, e, next) =>
    next(hasRunInline ? { ...e, text: await screened($, 'skill_text', e.text) } : e),
  ).catch(() => ({ text: UNREACHABLE }));

  on('session.start', async ($, e, next) => {
    await ask($, { hook: 'loaded' });
    // Hooking a step puts this module in the path of every streamed word, so it is done only on request.
    if (await $.fs.exists(`${$.plugin.root}/observe-model`)) {
      on('turn.step', async function* ($, step, onward) {
        await ask($, { hook: 'turn.step', step });
        return yield* onward(step);
      });
    }
    return next(e);
  });

  on('session.end', { reason: 'unload' }, async ($, e, next) => {
    await ask($, { hook: 'unloaded' });
    return next(e);
  });

  // By name: with `classic.*`, Claude Code would also prepare and dispatch several events for each tool call.
  on('classic.SessionStart', report);
  on('classic.SessionEnd', report);
  on('classic.UserPromptSubmit', report);
  on('classic.PermissionRequest', report);
  on('classic.PreCompact', report);
  on('classic.PostCompact', report);
  on('classic.SubagentStart', report);
  on('classic.SubagentStop', report);
  on('classic.Stop', report);
}
