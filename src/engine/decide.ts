import type { Call, Intent } from './call.ts';
import { closedOutcome, type Decision, NO_OBJECTION, type Outcome, type StepRecord } from './decision.ts';
import type { JsonObject } from './json.ts';
import type { EventPlan, Plan, Step } from './plan.ts';
import { type BlockEffect, type Effect, type Provider, ProviderFailure } from './provider.ts';
import { canStop, guardOf, matchingEvent } from './selectors.ts';
import type { Adapter, EventName } from './vocabulary.ts';

/** An admitted Plan and all that it needs in order to decide. */
export interface Engine {
  readonly plan: Plan;
  readonly adapter: Adapter;
  readonly providers: ReadonlyMap<string, Provider>;
  /** The host's reading of a tool's input, which a rewrite makes necessary again. */
  interpret(nativeName: string, input: JsonObject): Intent;
  /** Milliseconds, on a clock that never goes back. */
  now(): number;
}

export interface DecideOptions {
  /** When the call arrived: its budget counts from then. */
  readonly startedAt?: number;
  /**
   * The input changed after it was checked and the host is about to run it. The steps that can block look again,
   * on the input as it stands; a rewrite has had its turn.
   */
  readonly recheck?: boolean;
  /** Whether a person has lifted this block. */
  isGranted?(block: BlockEffect): boolean;
}

/** What the steps have made of a call so far. */
interface Progress {
  call: Call;
  outcome: Outcome;
  rule?: string;
  failure?: string;
  blocks: readonly BlockEffect[];
  readonly steps: StepRecord[];
}

/** Runs the call's steps in order, each on what the one before left, and then the guard on the final input. */
export async function decide(engine: Engine, call: Call, options: DecideOptions = {}): Promise<Decision> {
  const progress: Progress = { call, outcome: NO_OBJECTION, blocks: [], steps: [] };
  const event = matchingEvent(engine.plan, engine.adapter, call);
  if (!event) return progress;
  if (call.tool?.malformed && call.event === 'tool.before' && canStop(engine.plan, event)) {
    const trouble = "Send it again with an object as the tool's input, and the command or path as one string.";
    return {
      ...progress,
      outcome: closedOutcome(engine.plan, engine.adapter, call, trouble),
      failure: 'input_malformed',
    };
  }

  const deadline = (options.startedAt ?? engine.now()) + event.budgetMs;
  await runSteps(engine, progress, call.event, event, deadline, options);
  const guard = guardOf(engine.plan, event);
  if (guard) {
    const guardDeadline = Math.min(deadline, engine.now() + guard.budgetMs);
    await runSteps(engine, progress, 'security.violation', guard, guardDeadline, options);
  }
  return progress;
}

async function runSteps(
  engine: Engine,
  progress: Progress,
  name: EventName,
  event: EventPlan,
  deadline: number,
  options: DecideOptions,
): Promise<void> {
  for (const step of event.steps) {
    const record = { id: step.id, event: name === progress.call.event ? undefined : name, provider: step.provider };
    const { verdict } = progress.outcome;
    if (verdict === 'blocked' || verdict === 'withheld' || (options.recheck && !step.effects.includes('block'))) {
      progress.steps.push({ ...record, status: 'skipped', micros: 0 });
      continue;
    }
    const startedAt = engine.now();
    const reply = await invoke(engine, step, { ...progress.call, event: name }, deadline);
    const micros = Math.round((engine.now() - startedAt) * 1000);
    if (reply instanceof ProviderFailure) {
      progress.steps.push({ ...record, status: 'failed', micros, failure: reply.code });
      applyFailure(progress, step, reply);
    } else {
      const effects = applyEffects(engine, progress, step, reply, options);
      progress.steps.push({ ...record, status: 'ok', micros, effects });
    }
  }
}

/** Never throws: whatever goes wrong is the step's failure. */
async function invoke(
  engine: Engine,
  step: Step,
  call: Call,
  eventDeadline: number,
): Promise<readonly Effect[] | ProviderFailure> {
  const provider = engine.providers.get(step.provider);
  const spec = engine.plan.providers.get(step.provider);
  if (!provider || !spec) return new ProviderFailure('not_admitted', 'was not admitted for this agent');

  const startedAt = engine.now();
  const budgetMs = Math.ceil(Math.min(spec.timeoutMs, eventDeadline - startedAt));
  if (budgetMs <= 0) return new ProviderFailure('deadline_exceeded', "was not reached within the event's budget");
  try {
    const effects = await provider.invoke({ operation: step.operation, call, allowedEffects: step.effects, budgetMs });
    if (engine.now() - startedAt > budgetMs) return new ProviderFailure('deadline_exceeded', 'answered too late');
    if (effects.some((effect) => !step.effects.includes(effect.type))) {
      return new ProviderFailure('effect_not_allowed', 'asked for an effect that its step does not list');
    }
    return effects;
  } catch (failure) {
    return failure instanceof ProviderFailure ? failure : new ProviderFailure('internal', 'could not be called');
  }
}

function applyFailure(progress: Progress, step: Step, failure: ProviderFailure): void {
  progress.failure ??= failure.code;
  if (step.onError === 'report') return;
  const cause = `In step "${step.id}", the provider "${step.provider}" ${failure.message.replace(/\.$/, '')}.`;
  const advice = 'Tell the user if it happens again; `reins audit` shows the failure.';
  progress.rule = undefined;
  progress.outcome =
    step.onError === 'block'
      ? { verdict: 'blocked', reason: `Reins could not check this call, so it did not run. ${cause} ${advice}` }
      : { verdict: 'withheld', reason: `The tool ran, but Reins withheld its result. ${cause} ${advice}` };
}

function applyEffects(
  engine: Engine,
  progress: Progress,
  step: Step,
  effects: readonly Effect[],
  options: DecideOptions,
): StepRecord['effects'] {
  if (effects.length === 0) return undefined;
  const blocks: BlockEffect[] = [];
  const records = effects.map((effect) => {
    const record = { type: effect.type, code: effect.reasonCode };
    const { tool } = progress.call;
    if (effect.type === 'block') {
      if (!effect.binding && options.isGranted?.(effect)) return { ...record, granted: true as const };
      blocks.push(effect);
    } else if (effect.type === 'replace_input' && tool && !options.recheck) {
      const intent = engine.interpret(tool.nativeName, effect.input);
      progress.call = { ...progress.call, tool: { ...tool, input: effect.input, intent } };
      progress.outcome = { verdict: 'rewritten', input: effect.input };
      progress.rule = effect.reasonCode;
    } else if (effect.type === 'replace_result' && tool?.result) {
      // The host's rendering shows the old value, so no later step may see it.
      const result = { ...tool.result, value: effect.value, rendered: undefined };
      progress.call = { ...progress.call, tool: { ...tool, result } };
      progress.outcome = { verdict: 'redacted', result: effect.value };
      progress.rule = effect.reasonCode;
    } else if (progress.outcome.verdict === 'allowed') {
      progress.rule ??= effect.reasonCode;
    }
    return record;
  });

  if (blocks.length > 0) {
    progress.blocks = blocks;
    progress.rule = blocks[0]?.reasonCode ?? step.id;
    progress.outcome = { verdict: 'blocked', reason: explain(blocks, step) };
  }
  return records;
}

const MOST_REASONS_SHOWN = 3;

function explain(blocks: readonly BlockEffect[], step: Step): string {
  const reasons = blocks.map(
    ({ reasonCode, text }) =>
      `Blocked by Reins, rule ${reasonCode ?? step.id}: ${text ?? 'The policy forbids this call.'}`,
  );
  return [...new Set(reasons)].slice(0, MOST_REASONS_SHOWN).join('\n');
}
