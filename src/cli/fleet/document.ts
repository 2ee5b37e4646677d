import type { $ZodType, output } from 'zod/v4/core';
import { readSource } from '../../config/source.ts';
import { readYaml } from '../../config/yaml/document.ts';
import { hasErrors, Refusal } from '../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../diagnostics/schema.ts';

/** A YAML or JSON file of this shape. Throws a Refusal with every fault, by line. */
export function readDocument<Schema extends $ZodType>(file: string, schema: Schema) {
  const { value, diagnostics, locate } = readYaml(readSource(file), file);
  const faults = hasErrors(diagnostics) ? diagnostics : checkSchema(schema, value).map(locate);
  if (faults.length) throw new Refusal(...faults);
  return { value: value as output<Schema>, locate };
}
