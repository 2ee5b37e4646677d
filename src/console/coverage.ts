// Each host's table beside what the policy asks of it, and what admission makes of the two.
import type { Context } from '../cli/context.ts';
import { planOf } from '../daemon/policy-source.ts';
import { admitToHost, controlsOf } from '../engine/admission.ts';
import { CONTROLS, NONE } from '../engine/capabilities.ts';
import { EVENT_NAMES } from '../engine/vocabulary.ts';
import type { Route } from '../hosts/host.ts';
import type { Visit } from './site.ts';

/** No provider is started, so a fault of theirs does not show here. */
export function coverageOf({ policy, plan: written }: Context, visit: Visit, route: Route) {
  const isDefault = policy.origin === 'default';
  const rows = visit.hostsOn(route).flatMap((host) => {
    const { adapter, title, routes } = host;
    const capabilities = routes[route];
    if (!capabilities) return [];
    const text = isDefault && visit.defaultTextFor?.({ host, route });
    const plan = text ? planOf({ text }).plan : written;
    const steps = [...plan.events.values()].flatMap((event) => event.steps);
    const used = new Set<string>([...plan.events.keys(), ...steps.flatMap(controlsOf).map(([control]) => control)]);
    const cells = [
      ...EVENT_NAMES.map((name) => ({ name, ...(capabilities.events[name] ?? NONE) })),
      ...CONTROLS.map((name) => ({ name, ...capabilities.controls[name] })),
    ];
    return {
      adapter,
      title,
      isNamed: isDefault || [...plan.agents.values()].some((agent) => agent.adapter === adapter),
      cells: cells.map((cell) => ({ ...cell, isUsed: used.has(cell.name) })),
      // The cells name the holes, one by one.
      findings: admitToHost(plan, { adapter, capabilities }).diagnostics.filter(
        ({ code }) => code !== 'partial_coverage',
      ),
    };
  });
  return {
    policy: { name: written.name, file: policy.file, revision: isDefault ? undefined : written.revision },
    hosts: rows.sort((one, other) => Number(other.isNamed) - Number(one.isNamed)),
  };
}
