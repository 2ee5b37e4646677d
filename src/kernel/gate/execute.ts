// Runs a call that has been cleared, and has the AW policy look at its result before anything else can.
import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '../backoff.ts';
import type { ToolOutput } from '../protocol.ts';
import type { CallPowers } from '../providers/services.ts';
import type { Work } from '../session/session.ts';
import { spawnSubagent } from '../session/subagent.ts';
import { clip, messageOf } from '../text.ts';
import type { Item } from './item.ts';

/** The policy sees more than the model, so no secret is cut in two where the model could read a half. */
const MOST_CHECKED = 256 * 1024;
const MOST_SHOWN = 40_000;

export async function execute(work: Work, item: Item): Promise<ToolOutput> {
  const { session, signal } = work;
  const output = await withRetries(work, item).catch(
    (failure): ToolOutput => ({
      text: signal.aborted ? 'The call was cancelled.' : messageOf(failure),
      is_error: true,
    }),
  );
  const text = clip(output.text, MOST_CHECKED);
  const status = !output.is_error ? 'success' : signal.aborted ? 'interrupted' : 'error';
  const outcome = await session.kernel.govern('tool.after', session.id, { ...item.payload, result: { text, status } });
  if (outcome.verdict === 'withheld' || outcome.verdict === 'blocked') return { text: outcome.reason, is_error: true };
  const result = outcome.verdict === 'redacted' ? outcome.result : text;
  const shown = clip(typeof result === 'string' ? result : JSON.stringify(result), MOST_SHOWN);
  // Anthropic refuses a history that holds an empty error.
  return { text: shown.trim() ? shown : '[No output]', is_error: output.is_error };
}

async function withRetries(work: Work, item: Item): Promise<ToolOutput> {
  const { kind, idempotent } = item.tool.spec;
  const { retry } = work.session.kernel.agent.settings;
  const mayRepeat = kind === 'data_source' || (kind === 'resource' && idempotent);
  for (let retries = 0; ; retries++) {
    const output = await invoke(work, item);
    if (!output.is_error || !output.retryable || !mayRepeat || retries >= retry.maxRetries) return output;
    await sleep(backoffMs(retry, retries), undefined, { signal: work.signal });
  }
}

async function invoke(work: Work, item: Item): Promise<ToolOutput> {
  const { session } = work;
  const { services, frontend, agent } = session.kernel;
  const { provider, spec } = item.tool;
  // What the call started ends with it, even if its provider has crashed or given up.
  const waitsForOthers = spec.spawns || spec.kind === 'interactive';
  const over = waitsForOthers ? new AbortController() : undefined;
  const signal = over ? AbortSignal.any([work.signal, over.signal]) : work.signal;
  const children: Promise<unknown>[] = [];
  const spawn: CallPowers['spawn'] = (prompt, profile) => {
    const child = spawnSubagent({ ...work, signal }, prompt, profile);
    children.push(child);
    return child;
  };
  const ask: CallPowers['ask'] = async (question) => {
    if (!frontend) throw new Error('No one is there to answer.');
    return frontend.answer(question, signal);
  };
  const powers = { ...(spec.spawns && session.depth > 0 && { spawn }), ...(spec.kind === 'interactive' && { ask }) };
  services.callsUnderWay.set(item.id, { provider, ...powers });

  const timeoutMs = spec.timeout_ms ?? (waitsForOthers ? 0 : agent.settings.defaultToolTimeoutMs);
  try {
    return await provider.call('invoke', item.invocation(work), { signal, timeoutMs });
  } finally {
    services.callsUnderWay.delete(item.id);
    over?.abort();
    await Promise.allSettled(children);
  }
}
