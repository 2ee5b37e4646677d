import { type Diagnostic, error, hasErrors, type Path, warning } from '../diagnostics/diagnostic.ts';
import { type Capabilities, type Control, NONE, type Support } from './capabilities.ts';
import type { EventPlan, Plan, Selector, Step } from './plan.ts';
import { type Operation, type Provider, ProviderFailure } from './provider.ts';
import type { Adapter, EventName } from './vocabulary.ts';

export interface Target {
  readonly adapter: Adapter;
  readonly capabilities: Capabilities;
}

export interface Admission {
  /** Any error refuses the whole Plan. Warnings name what will not be covered. */
  readonly diagnostics: readonly Diagnostic[];
  /** The Plan less the events that can never fire on this host. */
  readonly plan: Plan;
}

interface PlacedStep {
  readonly event: EventName;
  readonly step: Step;
}

const eventPath = (event: EventName, ...rest: Path): Path => ['spec', 'events', event, ...rest];
const stepPath = ({ event, step }: PlacedStep, field: string): Path => eventPath(event, 'steps', step.index, field);

/**
 * Decides whether the host and the providers can do all that the Plan asks.
 * `open` is called once for each provider in use, and only after the host's own table has raised no error.
 */
export async function admit(plan: Plan, target: Target, open: (id: string) => Provider): Promise<Admission> {
  const host = admitToHost(plan, target);
  if (hasErrors(host.diagnostics)) return host;
  const ids = new Set(stepsOf(host.plan).map(({ step }) => step.provider));
  const reports = await Promise.all([...ids].map((id) => checkProvider(id, open(id), host.plan, target.adapter)));
  return { diagnostics: [...host.diagnostics, ...reports.flat()], plan: host.plan };
}

/** The part of admission that needs only the host's table, and no provider. */
export function admitToHost(plan: Plan, target: Target): Admission {
  const diagnostics: Diagnostic[] = [];
  const events = new Map<EventName, EventPlan>();
  for (const [name, event] of plan.events) {
    if (name === 'security.violation' && isOutOfReach(plan.events.get('tool.before'), target)) continue;
    diagnostics.push(...checkSelectors(name, event, target));
    if (isOutOfReach(event, target)) continue;
    diagnostics.push(...checkEvent(name, event, target));
    if (target.capabilities.events[name]) events.set(name, event);
  }
  return { diagnostics, plan: { ...plan, events } };
}

function stepsOf(plan: Plan): PlacedStep[] {
  return [...plan.events].flatMap(([event, { steps }]) => steps.map((step) => ({ event, step })));
}

function canMatch(selector: Selector, { adapter, capabilities }: Target): boolean {
  return selector.kind === 'portable' ? capabilities.tools.includes(selector.tool) : selector.adapter === adapter;
}

function isOutOfReach(event: EventPlan | undefined, target: Target): boolean {
  return event?.selectors?.every((selector) => !canMatch(selector, target)) ?? false;
}

function checkSelectors(name: EventName, event: EventPlan, target: Target): Diagnostic[] {
  const effect = isOutOfReach(event, target) ? `, so the steps of ${name} never run there` : '';
  return (event.selectors ?? []).flatMap((selector, index) =>
    canMatch(selector, target)
      ? []
      : warning('selector_never_matches', `No tool of ${target.adapter} matches this selector${effect}.`, {
          path: eventPath(name, 'match', 'tools', index),
        }),
  );
}

/** What a step needs of the host, and the field that asks for it. */
export function controlsOf(step: Step): [Control, 'effects' | 'on_error'][] {
  const controls = step.effects
    .filter((effect) => effect !== 'observe' && effect !== 'ask')
    .map((effect): [Control, 'effects' | 'on_error'] => [effect, 'effects']);
  return step.onError === 'report' ? controls : [...controls, [step.onError, 'on_error']];
}

function checkEvent(name: EventName, event: EventPlan, { adapter, capabilities }: Target): Diagnostic[] {
  const source = capabilities.events[name] ?? NONE;
  if (source.level === 'none') {
    const lack = `${adapter} has no source for ${name} on this route`;
    const path = eventPath(name);
    return event.required || event.steps.some((step) => controlsOf(step).length > 0)
      ? [error('event_unsupported', `${lack}, and the policy depends on it.`, { path })]
      : [warning('event_unavailable', `${lack}, so it will not be observed.`, { path })];
  }

  const diagnostics: Diagnostic[] = [];
  const needed: Support[] = [source];
  for (const step of event.steps) {
    for (const [control, field] of controlsOf(step)) {
      const support = capabilities.controls[control];
      const path = stepPath({ event: name, step }, field);
      needed.push(support);
      if (support.level === 'none') {
        diagnostics.push(error('effect_unsupported', `${adapter} cannot apply ${control} on this route.`, { path }));
      } else if (control === 'withhold_result' && !support.verified) {
        const message = `No test with the real ${adapter} has shown that a withheld result stays from the model.`;
        diagnostics.push(error('withholding_unverified', message, { path }));
      }
    }
    if (event.required && step.effects.includes('replace_result') && step.onError === 'report') {
      diagnostics.push(
        error(
          'required_redaction_reports',
          'With report, a failure of this required redaction would pass the result on.',
          {
            path: stepPath({ event: name, step }, 'on_error'),
            remedy: 'Use withhold_result.',
          },
        ),
      );
    }
  }

  const holes = [...new Set(needed.flatMap((support) => support.holes))];
  if (holes.length > 0) {
    const message = `On ${adapter}, ${name} has holes: ${holes.join('; ')}.`;
    diagnostics.push(
      event.required
        ? error('required_but_partial', message, {
            path: eventPath(name, 'required'),
            remedy: 'Set required to false to accept them.',
          })
        : warning('partial_coverage', message, { path: eventPath(name) }),
    );
  }
  // The guard shares its parent's budget, so its own can never be the longer wait.
  if (event.budgetMs > capabilities.maxBudgetMs && name !== 'security.violation') {
    diagnostics.push(
      error('budget_too_long', `A hook of ${adapter} can wait for at most ${capabilities.maxBudgetMs} ms.`, {
        path: eventPath(name, 'budget_ms'),
        remedy: "Lower this event's budget_ms, or default_event_budget_ms.",
      }),
    );
  }
  return diagnostics;
}

async function checkProvider(id: string, provider: Provider, plan: Plan, adapter: Adapter): Promise<Diagnostic[]> {
  const path: Path = ['spec', 'providers', id];
  const steps = stepsOf(plan).filter(({ step }) => step.provider === id);
  let method = 'describe';
  try {
    const operations = await provider.describe();
    method = 'validate_config';
    const faults = await provider.checkConfig();
    return [
      ...faults.map((fault) => ({ ...fault, path: [...path, 'config', ...(fault.path ?? [])] })),
      ...steps.flatMap((placed) => checkStep(placed, operations, plan, adapter) ?? []),
    ];
  } catch (failure) {
    if (!(failure instanceof ProviderFailure)) throw failure;
    const message = `Asked to ${method}, the provider ${failure.message.replace(/\.$/, '')}.`;
    return [error('provider_failed', message, { path: [...path, 'transport', 'argv'] })];
  }
}

function checkStep(placed: PlacedStep, operations: readonly Operation[], plan: Plan, adapter: Adapter) {
  const { event, step } = placed;
  const path = stepPath(placed, 'operation');
  const operation = operations.find(({ name }) => name === step.operation);
  if (!operation) {
    const offered = operations.map(({ name }) => name).join(', ');
    return error('unknown_operation', `The provider has no such operation. It offers: ${offered}.`, { path });
  }
  if (!operation.events.includes(event)) {
    const message = `The operation does not handle ${event}. It handles: ${operation.events.join(', ')}.`;
    return error('operation_lacks_event', message, { path });
  }
  if (operation.eventAdapters?.[event]?.includes(adapter) === false) {
    return error('operation_lacks_adapter', `The operation does not handle ${event} from ${adapter}.`, { path });
  }
  if (!step.effects.every((effect) => operation.effects.includes(effect))) {
    const message = `The operation offers only these effects: ${operation.effects.join(', ')}.`;
    return error('operation_lacks_effect', message, { path: stepPath(placed, 'effects') });
  }
  const { needsBefore } = operation;
  if (needsBefore && step.effects.includes('replace_result') && !blocksEveryTool(plan, step.provider, needsBefore)) {
    return error('companion_missing', 'An agent could write what this step puts in a result back over the original.', {
      path,
      remedy:
        `Add a tool.before step with this provider, operation ${needsBefore}, effects [block] and on_error block. ` +
        'Its event must match every tool, or at least bash and file_write.',
    });
  }
  return undefined;
}

function blocksEveryTool(plan: Plan, provider: string, operation: string): boolean {
  const selectors = plan.events.get('tool.before')?.selectors;
  const covers = (tool: string) => selectors?.some((s) => s.kind === 'portable' && s.tool === tool) ?? true;
  return (
    covers('bash') &&
    covers('file_write') &&
    stepsOf(plan).some(
      ({ step }) => step.provider === provider && step.operation === operation && step.effects.includes('block'),
    )
  );
}
