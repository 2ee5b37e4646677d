import * as z from 'zod/mini';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../diagnostics/schema.ts';
import type { ProviderConfig } from '../../engine/plan.ts';

const variables = z.optional(
  z.array(z.string().check(z.regex(/^[A-Za-z_][\w.-]*$/, 'It must be the name of a variable, such as API_TOKEN.'))),
);

const schema = z.strictObject({
  /** Variables whose values are masked, whatever their names suggest. */
  secret_variables: variables,
  /** Variables whose values are not taken for secrets. */
  public_variables: variables,
});

export type RedactConfig = z.infer<typeof schema>;

export function checkRedactConfig(config: ProviderConfig): Diagnostic[] {
  return checkSchema(schema, config);
}
