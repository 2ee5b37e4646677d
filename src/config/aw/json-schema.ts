import * as z from 'zod/mini';
import { awSchema, MOST_ENTRIES } from './schema.ts';

/**
 * The JSON Schema for editors, in the draft that they all read. It cannot express references between fields, so
 * `reins validate` refuses some documents that it accepts, and never the other way round.
 */
export function awJsonSchema(): object {
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'AW configuration', ...convert(awSchema) };
}

function convert(schema: z.core.$ZodType): object {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    target: 'draft-7',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type !== 'map') return;
      Object.assign(jsonSchema, {
        type: 'object',
        maxProperties: MOST_ENTRIES,
        propertyNames: convert(def.keyType),
        additionalProperties: convert(def.valueType),
      });
    },
  });
  return converted;
}
