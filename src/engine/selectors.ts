import type { Call } from './call.ts';
import type { EventPlan, Plan, Selector, Step } from './plan.ts';
import type { Adapter } from './vocabulary.ts';

function selects(selector: Selector, adapter: Adapter, { tool }: Call): boolean {
  return selector.kind === 'portable'
    ? selector.tool === tool?.portableName
    : selector.adapter === adapter && selector.name === tool?.nativeName;
}

/** The call's event, if the Plan enables it and its selectors take this tool. */
export function matchingEvent(plan: Plan, adapter: Adapter, call: Call): EventPlan | undefined {
  const event = plan.events.get(call.event);
  return !event?.selectors || event.selectors.some((selector) => selects(selector, adapter, call)) ? event : undefined;
}

/** The `security.violation` steps that follow this event's own. */
export function guardOf(plan: Plan, event: EventPlan): EventPlan | undefined {
  return event.guarded ? plan.events.get('security.violation') : undefined;
}

/** Whether one of the event's steps, or of its guard's, could stop a call or hide a result. */
export function canStop(plan: Plan, event: EventPlan): boolean {
  const stops = (step: Step) => step.onError !== 'report' || step.effects.includes('block');
  return event.steps.some(stops) || (guardOf(plan, event)?.steps.some(stops) ?? false);
}
