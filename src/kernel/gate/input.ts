import { type Schema, Validator } from '@cfworker/json-schema';
import { isObject, type Json } from '../../engine/json.ts';
import type { ToolSpec } from '../protocol.ts';
import { carriesMask } from '../secrets.ts';

const validators = new WeakMap<ToolSpec, Validator>();

/** Why a tool cannot be given this input, in words for the model. */
export function inputFault(spec: ToolSpec, input: Json): string | undefined {
  if (!isObject(input)) return 'The input is not a JSON object.';
  if (carriesMask(input)) {
    return 'The input carries a mask, which stands for a secret that is hidden from you. Leave that text as it is.';
  }
  try {
    const validator = validators.get(spec) ?? new Validator(structuredClone(spec.input_schema) as Schema, '2020-12');
    validators.set(spec, validator);
    const { valid, errors } = validator.validate(input);
    if (valid) return undefined;
    const reasons = errors.slice(0, 4).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    return `The input does not fit the tool's schema.\n${reasons.join('\n')}`;
  } catch {
    return "The input cannot be checked against the tool's schema.";
  }
}
