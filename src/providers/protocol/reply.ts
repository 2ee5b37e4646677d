import * as z from 'zod/mini';
import type { Path } from '../../diagnostics/diagnostic.ts';
import { formatPath } from '../../diagnostics/render.ts';
import { asObject, isObject, type JsonObject } from '../../engine/json.ts';
import { ProviderFailure } from '../../engine/provider.ts';
import { EFFECT_NAMES, EVENT_NAMES } from '../../engine/vocabulary.ts';
import { API_VERSION } from './messages.ts';
import type { SealedRequest } from './request.ts';
import { badReply, parseStrictly } from './strict-json.ts';

/** The provider answered properly, with `status: error`. */
export class ErrorReply extends ProviderFailure {
  readonly errorCode: string;

  constructor(errorCode: string) {
    super(`provider.${errorCode}`, `answered with the error code ${errorCode}`);
    this.errorCode = errorCode;
  }
}

const MOST_ITEMS = 64;

const code = z.string().check(z.regex(/^[\w.-]{1,128}$/));
const text = z.string().check(z.minLength(1));
const distinct = (items: readonly unknown[]) => new Set(items).size === items.length;
const setOf = <Item extends z.ZodMiniType>(item: Item) => z.array(item).check(z.minLength(1), z.refine(distinct));

const operation = z.strictObject({
  name: z.string().check(z.regex(/^[!-~]{1,128}$/)),
  events: setOf(z.enum(EVENT_NAMES)),
  effects: setOf(z.enum(EFFECT_NAMES)),
  event_adapters: z.optional(z.partialRecord(z.enum(EVENT_NAMES), setOf(text))),
});

const reason = { reason_code: z.optional(code) };
const effect = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('observe'), ...reason }),
  z.strictObject({ type: z.literal('ask'), ...reason }),
  z.strictObject({ type: z.literal('block'), ...reason, text: z.optional(text) }),
  z.strictObject({ type: z.literal('replace_input'), ...reason, input: z.custom<JsonObject>(isObject) }),
  z.strictObject({ type: z.literal('replace_result'), ...reason, text }),
]);
export type RepliedEffect = z.infer<typeof effect>;

const envelope = { api_version: z.literal(API_VERSION), request_id: z.string() };
const ok = { ...envelope, status: z.literal('ok') };
const errorReply = z.strictObject({ ...envelope, status: z.literal('error'), error_code: code });

export const DESCRIBE_REPLY = z.strictObject({
  ...ok,
  operations: z.array(operation).check(
    z.minLength(1),

    z.refine((operations) => distinct(operations.map(({ name }) => name))),
  ),
});
export const VALIDATE_REPLY = z.strictObject(ok);
export const INVOKE_REPLY = z.strictObject({
  ...ok,
  input_digest: z.string(),
  effects: z.array(effect),
});

/** The successful reply to `request`. Anything else is a ProviderFailure. */
export function readReply<Reply>(stdout: Uint8Array, request: SealedRequest, schema: z.ZodMiniType<Reply>): Reply {
  const value = parseStrictly(stdout);
  const { request_id, input_digest, status, effects, operations } = asObject(value);
  if (request_id !== request.id) throw badReply("does not echo the request's request_id");
  if (status === 'error') throw new ErrorReply(conform(value, errorReply).error_code);
  // Checked here, since a schema would go on to list a fault for each item.
  if ([effects, operations].some((list) => Array.isArray(list) && list.length > MOST_ITEMS)) {
    throw badReply(`lists more than ${MOST_ITEMS} effects or operations`);
  }
  const reply = conform(value, schema);
  if (input_digest !== request.digest) throw badReply("does not echo the request's input_digest");
  return reply;
}

function conform<Reply>(value: unknown, schema: z.ZodMiniType<Reply>): Reply {
  const { data, error } = z.safeParse(schema, value);
  const [issue] = error?.issues ?? [];
  if (!issue) return data as Reply;
  // Deeper parts of a path could be keys that the provider chose.
  const place = formatPath(issue.path.slice(0, 3) as Path) || 'the top level';
  const fault = issue.code === 'unrecognized_keys' ? 'an unknown field' : 'a missing or invalid value';
  throw badReply(`has ${fault} at ${place}`);
}
