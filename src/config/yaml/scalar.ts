import { CORE_SCHEMA, floatCoreTag, intCoreTag, NOT_RESOLVED } from 'js-yaml';

export type Scalar = null | boolean | number | bigint | string;

export interface Refused {
  readonly code: string;
  readonly message: string;
}

export const CUSTOM_TAG: Refused = {
  code: 'custom_tag',
  message: 'Custom YAML tags are not accepted. Quote a value that starts with "!".',
};
const NOT_FINITE: Refused = { code: 'non_finite_number', message: 'A number must be finite. Quote it if it is text.' };
const WRONG_TAG: Refused = { code: 'wrong_tag', message: 'The value does not fit its YAML tag.' };
const HALF_CHARACTER: Refused = { code: 'not_unicode', message: 'An escape gives half of a surrogate pair.' };

/** The value of a scalar by YAML's core schema. `tagName` is absent for a plain scalar that has no tag. */
export function resolveScalar(source: string, tagName?: string): { readonly value: Scalar } | Refused {
  const tag = tagName ? CORE_SCHEMA.lookupScalarTag(tagName) : CORE_SCHEMA.checkImplicitScalarTag(source);
  if (!tag) return CUSTOM_TAG;
  const value = tag.resolve(source, false, tag.tagName) as Scalar | typeof NOT_RESOLVED;
  if (value === NOT_RESOLVED) {
    const overflows = (tag === intCoreTag || tag === floatCoreTag) && tag.checkPattern(source);
    return overflows ? NOT_FINITE : WRONG_TAG;
  }
  if (typeof value === 'string') return value.isWellFormed() ? { value } : HALF_CHARACTER;
  if (typeof value !== 'number') return { value };
  if (!Number.isFinite(value)) return NOT_FINITE;
  return { value: tag === intCoreTag && !Number.isSafeInteger(value) ? BigInt(source) : value };
}
