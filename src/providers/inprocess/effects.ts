import type { Effect } from '../../engine/provider.ts';
import type { EffectName } from '../../engine/vocabulary.ts';

/**
 * A built-in's effects as its step allows them. A step that only observes watches the built-in at work, and one that
 * does not observe gets no observations. A control effect that cannot even be observed stays, for the engine to refuse.
 */
export function fitEffects(effects: readonly Effect[], allowed: readonly EffectName[]): readonly Effect[] {
  if (effects.every(({ type }) => allowed.includes(type))) return effects;
  if (!allowed.includes('observe')) return effects.filter(({ type }) => type !== 'observe');
  return effects.map((effect) =>
    allowed.includes(effect.type) ? effect : { type: 'observe', reasonCode: effect.reasonCode },
  );
}
