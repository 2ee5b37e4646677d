import type { EventPlan, Plan, Selector } from '../../engine/plan.ts';
import { type Adapter, EVENT_NAMES, type EventName, type PortableTool } from '../../engine/vocabulary.ts';
import type { AwDocument } from './schema.ts';

type Events = AwDocument['spec']['events'];

export function toPlan({ metadata, spec }: AwDocument, revision: string): Plan {
  const events = new Map<EventName, EventPlan>();
  for (const name of EVENT_NAMES) {
    const event = spec.events[name];
    if (event?.enabled) events.set(name, toEventPlan(event, spec.execution.default_event_budget_ms));
  }
  const providers = Array.from(spec.providers, ([id, { transport, timeout_ms, max_output_bytes, config }]) => {
    return [id, { argv: transport.argv, timeoutMs: timeout_ms, maxOutputBytes: max_output_bytes, config }] as const;
  });
  const { startup, endpoint, state_dir } = spec.daemon;
  return {
    name: metadata.name,
    revision,
    daemon: { startup, endpoint, stateDir: state_dir },
    agents: spec.agents,
    providers: new Map(providers),
    events,
  };
}

function toEventPlan(event: NonNullable<Events['tool.before']>, defaultBudgetMs: number): EventPlan {
  const tools = event.match?.tools;
  return {
    required: event.required ?? false,
    budgetMs: event.budget_ms ?? defaultBudgetMs,
    ...(tools && tools[0] !== '*' && { selectors: tools.map(toSelector) }),
    guarded: event.guard !== undefined,
    steps: event.steps.flatMap(({ id, enabled, provider, operation, effects, on_error }, index) =>
      enabled === false ? [] : { id, index, provider, operation, effects, onError: on_error },
    ),
  };
}

function toSelector(text: string): Selector {
  const [, adapter, ...name] = text.split(':');
  return adapter
    ? { kind: 'native', adapter: adapter as Adapter, name: name.join(':') }
    : { kind: 'portable', tool: text as PortableTool };
}
