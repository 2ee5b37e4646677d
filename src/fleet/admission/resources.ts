// What callers send. These check shapes only; the operations hold every other rule, so that faults keep their order.
import * as z from 'zod/mini';
import type { Json } from '../../engine/json.ts';
import { EXECUTION_MODES, MOST_DEPTH } from './vocabulary.ts';

const UUID_V4 = '[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}';

export function idSchema(prefix: 'ins' | 'ns' | 'cfg' | 'sec' | 'pre' | 'agt' | 'rev' | 'sa' | 'cs' | 'req' | 'pol') {
  const form = `It must be ${prefix}_ and a lowercase version 4 UUID.`;
  return z.string().check(z.regex(new RegExp(`^${prefix}_${UUID_V4}$`), form));
}

export const nameSchema = z.string().check(z.minLength(1), z.maxLength(200));

const textOfAtMost = (bytes: number) =>
  z.string().check(
    z.refine((text) => !text.includes('\0'), 'It must not hold a NUL character.'),
    z.refine((text) => Buffer.byteLength(text) <= bytes, {
      error: `It must have at most ${bytes} bytes.`,
      params: { code: 'too_large' },
    }),
  );

function fitsDepth(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => fitsDepth(inner, levels - 1));
}

const documentSchema = z.record(z.string(), z.unknown() as z.ZodMiniType<Json | undefined>).check(
  z.refine((value) => fitsDepth(value, MOST_DEPTH), {
    error: `It must be nested at most ${MOST_DEPTH} levels deep.`,
    params: { code: 'too_deep' },
  }),
);

export const namespaceSchema = z.strictObject({ name: nameSchema });

export const secretSchema = z.strictObject({ name: nameSchema, value: textOfAtMost(65_536).check(z.minLength(1)) });

export const secretRefSchema = z.strictObject({
  kind: z.literal('secret'),
  namespaceId: idSchema('ns'),
  id: idSchema('sec'),
});

const secretBindingsSchema = z.record(
  z.string(),
  z.strictObject({ source: secretRefSchema, delivery: z.optional(z.strictObject({ type: z.literal('env') })) }),
);

/** `values` is the content of an openclaw.json. */
export const configurationSchema = z.strictObject({
  values: documentSchema,
  secretBindings: z.optional(secretBindingsSchema),
});

const serviceAccountRefSchema = z.strictObject({
  kind: z.literal('service_account'),
  namespaceId: idSchema('ns'),
  id: idSchema('sa'),
});
const patSource = z.discriminatedUnion('kind', [secretRefSchema, serviceAccountRefSchema]);
const otherMethods = [
  z.strictObject({ method: z.literal('runtime') }),
  z.strictObject({ method: z.literal('oauth'), source: secretRefSchema }),
  z.strictObject({ method: z.literal('credential_source'), sourceId: idSchema('cs') }),
] as const;

const harnessAuthSchema = z.discriminatedUnion('method', [
  z.strictObject({ method: z.literal('api_key'), source: secretRefSchema }),
  z.strictObject({ method: z.literal('codex_pat'), source: patSource }),
  ...otherMethods,
]);

const plannedHarnessAuthSchema = z.discriminatedUnion('method', [
  z.strictObject({ method: z.literal('api_key'), source: z.optional(secretRefSchema) }),
  z.strictObject({ method: z.literal('codex_pat'), source: z.optional(patSource) }),
  ...otherMethods,
]);

const workspaceFile = z.optional(textOfAtMost(16 * 1024));
const repositoryName = z.string().check(z.regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/));
const repositoryBindingsSchema = z
  .array(z.strictObject({ repositoryRef: repositoryName, profile: z.optional(repositoryName) }))
  .check(
    z.maxLength(16),
    z.refine(
      (bindings) => new Set(bindings.map(({ repositoryRef }) => repositoryRef)).size === bindings.length,
      'Each repositoryRef may be listed once.',
    ),
  );

/** An Agent as it will be stored. A route makes `name` and `configurationId` required where it needs them. */
export const agentSchema = z.strictObject({
  name: z.optional(nameSchema),
  configurationId: z.optional(idSchema('cfg')),
  executionMode: z.optional(z.enum(EXECUTION_MODES)),
  harnessAuth: z.optional(z.nullable(harnessAuthSchema)),
  initialWorkspaceFiles: z.optional(
    z.strictObject({
      'AGENTS.md': workspaceFile,
      'SOUL.md': workspaceFile,
      'IDENTITY.md': workspaceFile,
      'USER.md': workspaceFile,
    }),
  ),
  repositoryBindings: z.optional(repositoryBindingsSchema),
});

/** For the preflight, where the Secret of `harnessAuth` may not be saved yet. */
export const plannedAgentSchema = z.extend(agentSchema, {
  harnessAuth: z.optional(z.nullable(plannedHarnessAuthSchema)),
});

/** What admission reads of an Agent as it was before the call. */
export const storedAgentSchema = z.strictObject({
  workspaceSetup: z.optional(z.enum(['pending', 'completed'])),
  configurationId: z.optional(idSchema('cfg')),
  executionMode: z.optional(z.enum(EXECUTION_MODES)),
});

const description = z.optional(z.string());
const presetVariableSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('string'), description, default: z.optional(z.string()) }),
  z.strictObject({ type: z.literal('number'), description, default: z.optional(z.number()) }),
  z.strictObject({ type: z.literal('boolean'), description, default: z.optional(z.boolean()) }),
  z.strictObject({ type: z.literal('password'), description }),
]);

/** A variable may stand for any value, so the shapes of `agent` and the bindings are checked at launch. */
export const presetTemplateSchema = z.strictObject({
  variables: z.optional(z.record(z.string().check(z.regex(/^[A-Za-z_]\w{0,63}$/)), presetVariableSchema)),
  agent: z.optional(documentSchema),
  configuration: z.optional(
    z.strictObject({ values: z.optional(documentSchema), secretBindings: z.optional(documentSchema) }),
  ),
});

export const presetSchema = z.strictObject({ name: nameSchema, template: presetTemplateSchema });

export type SecretBindings = z.infer<typeof secretBindingsSchema>;
export type Configuration = z.infer<typeof configurationSchema>;
export type HarnessAuth = z.infer<typeof plannedHarnessAuthSchema>;
export type Agent = z.infer<typeof agentSchema>;
export type PlannedAgent = z.infer<typeof plannedAgentSchema>;
export type StoredAgent = z.infer<typeof storedAgentSchema>;
export type PresetTemplate = z.infer<typeof presetTemplateSchema>;
