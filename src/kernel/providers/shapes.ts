// The shape of all that a program may send. A built-in is held to the same shapes by their types.
import * as z from 'zod';
import { HOOK_POINTS, LOG_LEVELS, RISKS } from '../../config/agent/model.ts';
import { isObject, type Json, type JsonObject } from '../../engine/json.ts';
import {
  CATEGORIES,
  type KernelServices,
  type Message,
  type Method,
  MODEL_FAULTS,
  type Offer,
  PROTOCOL_VERSION,
  type Result,
  TOOL_KINDS,
  type ToolTraits,
} from '../protocol.ts';

const text = z.string();
const amount = z.number().nonnegative();
const object = z.custom<JsonObject>(isObject);
const meta = object.optional();
const flag = z.boolean().optional();
const decision = z.enum(['allow', 'deny']);
const sections = z.array(z.object({ label: text, text }));
const topics = z.array(text.regex(/^[^*]+(?:\.\*)?$/));

const parts = z.array(
  z.union([
    z.object({ type: z.enum(['text', 'reasoning']), text, meta }),
    z.object({ type: z.literal('call'), id: text, name: text, input: z.custom<Json>((v) => v !== undefined), meta }),
  ]),
);

const MESSAGE: z.ZodType<Message> = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), text }),
  z.object({ role: z.literal('assistant'), parts }),
  z.object({ role: z.literal('tool'), call_id: text, name: text, text, is_error: z.boolean() }),
]);

/** The schema bridge checks `config_schema`. */
export const DESCRIPTION = z.object({
  protocol: z.literal(PROTOCOL_VERSION),
  category: z.enum(CATEGORIES),
  config_schema: z.unknown().optional(),
  hook_points: z.array(z.enum(HOOK_POINTS)).optional(),
});

export const OFFER: z.ZodType<Omit<Offer, 'tools'>> = z.object({
  commands: z.array(z.object({ name: text, description: text.optional() })).optional(),
  topics: topics.optional(),
  profiles: z.array(text).optional(),
  default_model: text.optional(),
});

export const TOOL_TRAITS: z.ZodType<ToolTraits> = z
  .object({
    kind: z.enum(TOOL_KINDS),
    risk: z.enum(RISKS),
    timeout_ms: amount.optional(),
    concurrency: z.object({ safe: z.boolean(), key_fields: z.array(text).optional() }).optional(),
    idempotent: flag,
    spawns: flag,
    terminates_turn: flag,
  })
  .refine(({ kind, risk }) => (kind === 'resource') !== (risk === 'read_only'));

const usage = z.object({
  input_tokens: amount,
  output_tokens: amount,
  cache_read_tokens: amount.optional(),
  cache_write_tokens: amount.optional(),
});

/** `invoke` is MCP's own `tools/call`. */
export const RESULTS: { readonly [Name in Exclude<Method, 'invoke'>]: z.ZodType<Result<Name>> } = {
  model: z.object({ supports_tools: z.boolean(), priced: z.boolean(), context_window: amount.optional() }),
  complete: z.union([
    z.object({ parts, truncated: flag, usage: usage.optional(), cost_usd: amount.optional() }),
    z.object({
      error: z.object({ kind: z.enum(MODEL_FAULTS), message: text, retry_after_seconds: amount.optional() }),
    }),
  ]),
  preview: z.object({ text }),
  contribute: z.object({ sections }),
  recall: z.object({ sections }),
  expand: z.object({ prompt: text }),
  input: z.object({ text: text.optional() }),
  approve: z.object({
    decision,
    scope: z.enum(['once', 'session']).optional(),
    corrected_input: object.optional(),
    reason: text.optional(),
  }),
  answer: z.object({ text }),
  hook: z.object({
    decision: decision.optional(),
    reason: text.optional(),
    messages: z.array(MESSAGE).optional(),
    sections: sections.optional(),
  }),
  events: z.object({}),
};

export const CALLBACKS: { readonly [Name in keyof KernelServices]: z.ZodType<Parameters<KernelServices[Name]>[0]> } = {
  log: z.object({ level: z.enum(LOG_LEVELS), message: text }),
  publish: z.object({ type: text.regex(/^[\w-]+$/), payload: object }),
  subscribe: z.object({ topics }),
  interrupt: z.object({}),
  spawn: z.object({ call_id: text, prompt: text, profile: text.optional() }),
  ask: z.object({ call_id: text, question: text }),
};
