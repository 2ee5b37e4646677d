// The calls of one model message, from the first check to the last result.
import { didYouMean } from '../../diagnostics/suggest.ts';
import { asObject } from '../../engine/json.ts';
import type { CallPart, ToolMessage, ToolOutput } from '../protocol.ts';
import type { Work } from '../session/session.ts';
import type { Tool } from '../tools.ts';
import { clear, type Denial, screen, screenPlan } from './clearance.ts';
import { execute } from './execute.ts';
import { inputFault } from './input.ts';
import { Item } from './item.ts';

export interface CallResult extends ToolMessage {
  readonly call: CallPart;
  readonly denied: boolean;
  readonly terminates: boolean;
}

/**
 * Reads run first and together, then questions, then changes in the model's order. `onResult` gets each result as
 * soon as there is one. It throws once the signal is aborted, but only after every call under way has ended.
 */
export async function runCalls(
  work: Work,
  calls: readonly CallPart[],
  tools: readonly Tool[],
  onResult: (message: ToolMessage) => void = () => {},
): Promise<CallResult[]> {
  const { session, signal } = work;
  const { hooks } = session.kernel;
  const results: CallResult[] = [];
  const finish = (call: CallPart, output: ToolOutput, { denied = false, terminates = false } = {}) => {
    const { text, is_error = false } = output;
    const message = { role: 'tool', call_id: call.id, name: call.name, text, is_error } as const;
    onResult(message);
    results.push({ ...message, call, denied, terminates: terminates && !is_error });
  };
  const deny = (item: Item, { by, reason }: Denial) => {
    recordDecision(work, item, 'deny', by);
    finish(item.call, { text: reason, is_error: true }, { denied: true });
  };
  const run = (item: Item) =>
    underLock(work, item, async () => {
      const verdict = await clear(work, item);
      if ('reason' in verdict) return deny(item, verdict);
      signal.throwIfAborted();
      recordDecision(work, verdict.item, 'allow', verdict.by);
      finish(item.call, await traced(work, verdict.item), { terminates: item.tool.spec.terminates_turn });
    });

  const items: Item[] = [];
  for (const call of calls) {
    const item = itemOf(call, tools);
    const denial = typeof item === 'string' ? undefined : await screen(work, item);
    if (typeof item === 'string') finish(call, { text: item, is_error: true });
    else if (denial) deny(item, denial);
    else items.push(item);
  }
  const ofKind = (kind: Tool['spec']['kind']) => items.filter(({ tool }) => tool.spec.kind === kind);
  await together(ofKind('data_source').map(run));
  for (const item of ofKind('interactive')) await run(item);
  const plan = ofKind('resource');
  const veto = await screenPlan(work, plan);
  if (veto) for (const item of plan) deny(item, veto);
  else for (const group of overlapping(plan)) await together(group.map(run));

  const ordered = calls.flatMap((call) => results.filter((result) => result.call === call));
  for (const { call, text, is_error } of ordered) {
    await hooks.dispatch('post-tool-call', { call, [is_error ? 'error' : 'result']: text }, session, signal);
  }
  const applied = ordered.filter((result) => plan.some(({ call }) => call === result.call));
  const outcomes = applied.map(({ call_id, denied, is_error }) => ({ call_id, denied, is_error }));
  if (plan.length > 0) await hooks.dispatch('post-apply', { apply: { items: outcomes } }, session, signal);
  return ordered;
}

/** Or else what to tell the model. */
function itemOf(call: CallPart, tools: readonly Tool[]): Item | string {
  const tool = tools.find(({ name }) => name === call.name);
  const names = tools.map(({ name }) => name);
  if (!tool) return `There is no such tool. There are: ${names.join(', ') || 'none'}.${didYouMean(call.name, names)}`;
  return inputFault(tool.spec, call.input) ?? new Item(call, tool, asObject(call.input));
}

/** Neighbours that are safe to overlap form a group. Every other call is a group of its own. */
function overlapping(items: readonly Item[]): Item[][] {
  const isSafe = (item: Item | undefined) => item?.tool.spec.concurrency?.safe;
  const groups: Item[][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && isSafe(last[0]) && isSafe(item)) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

async function together(runs: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(runs);
  await Promise.all(runs);
}

/** The locks hold across sub-agents. A call that spawns takes none, or its own sub-agent would wait for it. */
function underLock({ session }: Work, { tool, input }: Item, task: () => Promise<void>): Promise<void> {
  const { name, spawns, concurrency } = tool.spec;
  const fields = concurrency?.key_fields ?? [];
  if (spawns || (concurrency?.safe && fields.length === 0)) return task();
  const key = concurrency?.safe ? [name, ...fields.map((field) => input[field])] : [];
  return session.kernel.locks.run(JSON.stringify([tool.provider.name, ...key]), task);
}

function recordDecision({ session }: Work, item: Item, decision: 'allow' | 'deny', decided_by: string): void {
  const { call_id, provider, operation_name } = item.planned();
  const input = item.input === item.call.input ? undefined : session.kernel.services.secrets.hide(item.input);
  session.record({ kind: 'decision', call_id, provider, operation_name, decision, decided_by, input });
  const { log, telemetry } = session.kernel.services;
  log('debug', `${provider}.${operation_name}: ${decision}, by ${decided_by}.`);
  telemetry.count('reins.agent.tool_calls', 1, { 'gen_ai.tool.name': operation_name, 'reins.decision': decision });
}

async function traced(work: Work, item: Item): Promise<ToolOutput> {
  const { provider, spec } = item.tool;
  const attributes = { 'gen_ai.tool.name': spec.name, 'reins.provider': provider.name };
  const span = work.span.child(`execute_tool ${spec.name}`, { ...attributes, 'gen_ai.operation.name': 'execute_tool' });
  const output = await execute({ ...work, span }, item);
  span.end({}, output.is_error ? 'tool_error' : undefined);
  return output;
}
