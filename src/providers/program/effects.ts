import { isObject, type Json, type JsonObject } from '../../engine/json.ts';
import { type Effect, type Invocation, ProviderFailure } from '../../engine/provider.ts';
import type { Projected } from '../protocol/projection.ts';
import type { RepliedEffect } from '../protocol/reply.ts';
import { badReply } from '../protocol/strict-json.ts';

/** A reply's effects in the engine's form. One that breaks a rule fails them all. */
export function acceptEffects(
  replied: readonly RepliedEffect[],
  { call, allowedEffects }: Invocation,
  projected: Projected | undefined,
): Effect[] {
  const count = (name: string) => replied.filter(({ type }) => type === name).length;
  const effects = replied.map((effect): Effect => {
    const reasonCode = effect.reason_code;
    if (effect.type === 'ask' || !allowedEffects.includes(effect.type)) {
      throw new ProviderFailure('effect_not_allowed', `asked for ${effect.type}, which its step does not allow`);
    }
    switch (effect.type) {
      case 'block':
        return { type: 'block', reasonCode, text: effect.text };
      case 'replace_input':
        if (!keepsKeys(call.tool?.input, effect.input)) throw badReply("drops a top-level key of the tool's input");
        return { type: 'replace_input', reasonCode, input: effect.input };
      case 'replace_result':
        if (!projected) throw badReply('replaces a result where there is none');
        if (count('replace_result') > 1) throw badReply('replaces the result more than once');
        return { type: 'replace_result', reasonCode, value: projected.replace(effect.text) };
      default:
        return { type: 'observe', reasonCode };
    }
  });
  if (count('replace_input') > 0 && replied.length > 1) throw badReply('has another effect beside replace_input');
  return effects;
}

function keepsKeys(original: Json | undefined, replacement: JsonObject): boolean {
  if (!isObject(original)) throw badReply('replaces an input that is not an object');
  return Object.keys(original).every((key) => original[key] === undefined || Object.hasOwn(replacement, key));
}
