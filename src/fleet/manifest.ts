// What `apply` takes: one Namespace's resources, which refer to each other by name.
import * as z from 'zod/mini';
import {
  agentSchema,
  configurationSchema,
  nameSchema,
  presetTemplateSchema,
  secretSchema,
} from './admission/resources.ts';

export const byName = <Value extends z.ZodMiniType>(value: Value) => z.optional(z.record(nameSchema, value));

export const manifestConfigurationSchema = z.strictObject({
  values: configurationSchema.shape.values,
  /** From a variable to the name of a Secret. */
  secretBindings: z.optional(z.record(z.string(), nameSchema)),
});

const manifestAgentSchema = z.extend(z.omit(agentSchema, { name: true, configurationId: true, harnessAuth: true }), {
  configuration: nameSchema,
  policy: z.optional(nameSchema),
  harnessAuth: z.optional(
    z.discriminatedUnion('method', [
      z.strictObject({ method: z.literal('runtime') }),
      z.strictObject({ method: z.enum(['api_key', 'codex_pat', 'oauth']), secret: nameSchema }),
    ]),
  ),
  state: z.optional(z.enum(['running', 'stopped'])),
});

export const manifestSchema = z.strictObject({
  apiVersion: z.literal('reins/v1alpha1'),
  namespace: nameSchema,
  secrets: byName(secretSchema.shape.value),
  policies: byName(z.string()),
  configurations: byName(manifestConfigurationSchema),
  presets: byName(presetTemplateSchema),
  agents: byName(manifestAgentSchema),
});

export type Manifest = z.infer<typeof manifestSchema>;
