import { oneOf } from '../hcl/readers.ts';
import type { Section } from '../hcl/section.ts';
import { HOOK_MODES, HOOK_POINTS, type Hook, type HookPoint } from './model.ts';
import type { ProviderName } from './providers.ts';
import { timeout } from './settings.ts';

/** What a transform may change at each point that has one. */
export const CHANGEABLE: Partial<Record<HookPoint, 'messages' | 'sections'>> = {
  'context-assemble': 'sections',
  'pre-model-call': 'messages',
};
/** Where a hook may do more than observe. */
export const POINTS = { veto: ['pre-tool-call', 'plan-ready'], transform: Object.keys(CHANGEABLE) };

/** What the format allows but the kernel cannot honour is a warning here, and is refused when providers start. */
export function readHooks(root: Section, providerName: ProviderName, defaultTimeoutMs: number): Hook[] {
  const fields = { provider: providerName(), mode: oneOf(HOOK_MODES), timeout_ms: timeout };
  const seen = new Set<string>();
  return root.repeated('hook', 'its point').flatMap((section) => {
    const { site } = section;
    const point = oneOf(HOOK_POINTS)(section.label, site);
    const { provider, mode, timeout_ms } = section.read(fields, { required: ['provider', 'mode'] });
    if (!point || !provider || !mode) return [];
    if (mode !== 'observe' && !POINTS[mode].includes(point)) {
      site.warn(`${mode}_point`, `The agent will not start: a hook can ${mode} only at ${POINTS[mode].join(' and ')}.`);
    }
    if (seen.has(`${point} ${provider}`)) {
      site.warn('duplicate_hook', 'The agent will not start: this provider already has a hook at this point.');
    }
    seen.add(`${point} ${provider}`);
    return { point, provider, mode, timeoutMs: timeout_ms ?? defaultTimeoutMs, range: site.range };
  });
}
