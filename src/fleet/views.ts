// What callers read. A reply holds only the fields of its view, so what a record has beyond them never leaves.
import * as z from 'zod/mini';
import { VERDICTS } from '../audit/verdicts.ts';
import type { JsonObject } from '../engine/json.ts';
import { agentSchema, configurationSchema, presetTemplateSchema, secretRefSchema } from './admission/resources.ts';
import { EXECUTION_MODES, HARNESS_IDS } from './admission/vocabulary.ts';

const [text, whole] = [z.string(), z.int()];
const document = z.unknown() as z.ZodMiniType<JsonObject>;
const made = { id: text, createdAt: text };
const owned = { ...made, namespaceId: text };
const { harnessAuth, repositoryBindings } = agentSchema.shape;
const { secretBindings } = configurationSchema.shape;

const failure = z.object({ code: text, message: text });
/** The default policy has no id, and version 0. */
const policyRef = z.object({ id: z.nullable(text), name: text, version: whole });

export const namespaceView = z.object({ ...made, name: text, status: z.literal('ready') });

export const secretView = z.object({ ...owned, name: text, generation: whole, ref: secretRefSchema });

export const configurationView = z.object({
  ...owned,
  name: z.optional(text),
  kind: z.literal('agent'),
  generation: whole,
  values: document,
  secretBindings,
});

export const presetView = z.object({ ...owned, name: text, template: presetTemplateSchema });

export const policyView = z.object({
  ...owned,
  name: text,
  version: whole,
  text,
  rollout: z.object({ status: z.enum(['running', 'succeeded', 'halted']), error: z.optional(failure) }),
});

export const policyVersionView = z.object({ ...owned, policyId: text, version: whole, text });

export const agentView = z.object({
  ...owned,
  name: text,
  generation: whole,
  configurationId: text,
  policyId: z.nullable(text),
  executionMode: z.enum(EXECUTION_MODES),
  harnessAuth,
  repositoryBindings,
  workspaceSetup: z.optional(z.enum(['pending', 'completed'])),
  desiredRuntimeState: z.enum(['running', 'stopped']),
  status: z.enum(['active', 'deleting']),
  /** Where it runs, on a Compute of several machines. */
  host: z.optional(text),
  activeRevisionId: z.optional(text),
  pendingRevisionId: z.optional(text),
  /** As the Compute last reported it. `livePolicy` is set only while its hooks are proven live. */
  runtime: z.object({
    state: z.enum(['stopped', 'starting', 'ready', 'failing', 'unknown']),
    revision: z.optional(whole),
    endpoint: z.optional(text),
    restarts: z.optional(whole),
    livePolicy: z.optional(policyRef),
    /** Why it is not ready, or why its state is `unknown`, if the Compute has said. */
    error: z.optional(failure),
  }),
  isReloading: z.boolean(),
  /** The last reload, if it failed. The Agent keeps the policy that it had. */
  policyFailure: z.optional(z.extend(failure, { policy: policyRef })),
});

export const revisionView = z.object({
  ...owned,
  agentId: text,
  revision: whole,
  rollbackOf: z.optional(whole),
  configurationId: text,
  configurationKind: z.literal('agent'),
  configurationGeneration: whole,
  configuration: document,
  secretBindings,
  harness: z.object({ id: z.enum(HARNESS_IDS), mode: z.enum(EXECUTION_MODES) }),
  harnessAuth,
  repositoryBindings,
  compute: z.object({ id: text }),
  sandboxDriverId: z.optional(text),
});

export const deploymentView = z.object({
  deploymentId: text,
  revision: whole,
  status: z.enum(['queued', 'running', 'succeeded', 'failed']),
  progress: z.enum(['queued', 'preparing', 'starting', 'restoring', 'done']),
  error: z.nullable(failure),
  warnings: z.array(text),
});

export const provisioningView = z.object({
  provisioning: z.object({
    workId: text,
    status: deploymentView.shape.status,
    phase: deploymentView.shape.progress,
    url: text,
    agentId: text,
    revisionId: text,
    error: z.optional(failure),
  }),
});

export const keyView = z.object({
  ...made,
  name: text,
  access: z.enum(['read', 'write']),
  namespaceId: z.optional(text),
  revokedAt: z.optional(text),
});

export const auditView = z.object({
  id: whole,
  time: text,
  /** A key's id, `reconciler`, `start`, or null for a caller without a valid key. */
  actor: z.nullable(text),
  namespaceId: z.nullable(text),
  action: text,
  target: z.nullable(text),
  /** `ok`, or the code of the refusal or failure. */
  outcome: text,
  requestId: z.nullable(text),
});

const maybe = z.nullable(text);

/** A row of an Agent's own audit. A dedicated Agent has one chain of them for each `agent`. */
export const callView = z.object({
  ...{ id: whole, time: text, event: text, verdict: z.enum(VERDICTS), micros: z.number(), hash: text },
  ...{ agent: maybe, adapter: maybe, project: maybe, launch: maybe, session: maybe, call: maybe },
  ...{ tool: maybe, rule: maybe, failure: maybe, revision: maybe, steps: z.array(document) },
});

export const blockView = z.object({
  ...{ id: text, time: text, agent: text, project: text, session: maybe, cwd: text, tool: text, shown: text },
  blocks: z.array(z.object({ reasonCode: z.optional(text), target: z.optional(text) })),
});

export const logView = z.object({ lines: z.array(text), cursor: text });

export const appliedView = z.object({
  namespaceId: text,
  changes: z.array(
    z.object({
      kind: text,
      name: text,
      id: text,
      action: z.enum(['created', 'updated', 'unchanged', 'deployed', 'stopped']),
      diff: z.optional(text),
    }),
  ),
  /** Those under way for the manifest's Agents, whoever began them. */
  deployments: z.array(z.object({ agentId: text, name: text, revisionId: text })),
});

export type View<Schema extends z.ZodMiniType> = z.infer<Schema>;
export type Failure = View<typeof failure>;
export type PolicyRef = View<typeof policyRef>;
