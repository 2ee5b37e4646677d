import { type Schema, Validator } from '@cfworker/json-schema';
import { isObject, type Json } from '../../engine/json.ts';
import type { ToolSpec } from '../protocol.ts';
import { carriesMask } from '../secrets.ts';

const validators = new WeakMap<ToolSpec, Validator>();

/** A schema that names no dialect has MCP's default. `format` only describes, so that is left to the tool. */
function validatorOf({ input_schema }: ToolSpec): Validator {
  const draft = input_schema.$schema ? undefined : '2020-12';
  return new Validator(structuredClone(input_schema) as Schema, { draft, formatAssertions: false });
}

/** Why a tool cannot be given this input, in words for the model. */
export function inputFault(spec: ToolSpec, input: Json): string | undefined {
  if (!isObject(input)) return 'The input is not a JSON object.';
  if (carriesMask(input)) {
    return 'The input carries a mask, which stands for a secret that is hidden from you. Leave that text as it is.';
  }
  try {
    const validator = validators.get(spec) ?? validatorOf(spec);
    validators.set(spec, validator);
    const { valid, errors } = validator.validate(input);
    if (valid) return undefined;
    const reasons = errors.slice(0, 4).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    return `The input does not fit the tool's schema.\n${reasons.join('\n')}`;
  } catch {
    return "The input cannot be checked against the tool's schema.";
  }
}
