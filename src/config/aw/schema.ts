// The shape of an AW document. The JSON Schema for editors is made from this; relations.ts has the remaining rules.
import * as z from 'zod/mini';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { isObject } from '../../engine/json.ts';
import type { ProviderConfig } from '../../engine/plan.ts';
import { ADAPTERS, type EffectName, type FailureAction, PORTABLE_TOOLS } from '../../engine/vocabulary.ts';

export const MOST_ENTRIES = 128;
const LARGEST_NUMBER = 4_294_967_295;
export const NAME = /^[A-Za-z0-9._-]{1,128}$/;
export const GUARD_EVENT = 'security.violation';

/** `keywords` tell editors of a rule that is checked by code here. */
function described<Schema extends z.ZodMiniType>(description: string, schema: Schema, keywords?: object): Schema {
  return schema.check(z.meta({ description, ...keywords }));
}

/** Looks no further than the first item too many, so that a huge list costs nothing. */
function bounded<Schema extends z.ZodMiniType<unknown[]>>(list: Schema) {
  const head = (value: unknown) => (Array.isArray(value) ? value.slice(0, MOST_ENTRIES + 1) : value);
  return z.pipe(z.transform(head), list.check(z.maxLength(MOST_ENTRIES)));
}

const name = z.string().check(z.regex(NAME, 'A name has 1 to 128 ASCII letters, digits, ".", "_" or "-".'));

/** A Map, because `z.record` passes over `__proto__`, which is a name like any other. */
function byName<Schema extends z.ZodMiniType>(entry: Schema) {
  const toMap = (value: unknown) =>
    isObject(value) ? new Map(Object.entries(value).slice(0, MOST_ENTRIES + 1)) : value;
  return z.pipe(z.transform(toMap), z.map(name, entry).check(z.maxSize(MOST_ENTRIES)));
}

const limit = z
  .int(`It must be a whole number from 1 to ${LARGEST_NUMBER}, without quotes or a unit.`)
  .check(z.gte(1), z.lte(LARGEST_NUMBER));

// biome-ignore lint/suspicious/noControlCharactersInRegex: no system call can carry a NUL.
const systemText = z.string().check(z.regex(/^[^\u0000]*$/, 'It must not hold a NUL character.'));
const nonEmptyText = systemText.check(z.minLength(1));

const argv = described(
  'The program and its arguments, taken literally: no shell reads them.',
  bounded(z.tuple([nonEmptyText], systemText)),
);

const agent = z.strictObject({
  adapter: described('The kind of agent, which decides how Reins hooks into it.', z.enum(ADAPTERS)),
  argv,
});

const provider = z.strictObject({
  protocol: described('How Reins talks to the provider.', z.literal('aw-provider/v1alpha1')),
  transport: described(
    'How the provider is started. A built-in has argv [reins, provider, NAME].',
    z.strictObject({ type: z.literal('stdio'), location: z.literal('agent'), argv }),
  ),
  timeout_ms: described("The longest one call may take. The event's remaining budget also caps it.", limit),
  max_output_bytes: described('The most the provider may print in one call.', limit),
  config: described(
    "The provider's own settings.",
    z.custom<ProviderConfig>(isObject, 'It must be a mapping. Write {} for no settings.'),
    { type: 'object' },
  ),
});

const NATIVE_SELECTORS = ADAPTERS.map((adapter) => `native:${adapter}:`);
const SELECTOR = new RegExp(
  `^(\\*|${PORTABLE_TOOLS.join('|')}|(${NATIVE_SELECTORS.join('|')})[^*\\u0000-\\u001f\\u007f-\\u009f]+)$`,
);

function selectorAdvice({ input }: { input?: unknown }): string {
  const [, adapter] = /^native:([^:]*)/.exec(String(input)) ?? [];
  if (adapter !== undefined && !NATIVE_SELECTORS.includes(`native:${adapter}:`)) {
    return `The adapter in a selector must be one of: ${ADAPTERS.join(', ')}.${didYouMean(adapter, ADAPTERS)}`;
  }
  const forms = `"*", ${PORTABLE_TOOLS.join(', ')} or native:ADAPTER:NAME, with an exact name and no pattern`;
  return `A selector is ${forms}.${didYouMean(input, PORTABLE_TOOLS)}`;
}

const match = z.strictObject({
  tools: described(
    'Portable tool names, native:ADAPTER:NAME, or "*" alone.',
    z.array(z.string().check(z.regex(SELECTOR, { error: selectorAdvice }))).check(z.minLength(1)),
    { anyOf: [{ maxItems: 1 }, { items: { not: { const: '*' } } }] },
  ),
});

function choice<Name extends string>(names: readonly Name[], offered = names) {
  const advice = ({ input }: { input?: unknown }) =>
    `This event accepts only: ${offered.join(', ')}.${didYouMean(input, offered)}`;
  return z.enum(names, { error: advice });
}

function event(effects: readonly EffectName[], failureActions: readonly FailureAction[]) {
  const effect = choice(
    effects,
    effects.filter((name) => name !== 'ask'),
  );
  const step = z.strictObject({
    id: described('Names the step within its event.', name),
    enabled: z.optional(described('A step is enabled unless this is false.', z.boolean())),
    provider: described('A key of spec.providers.', name),
    operation: described('What the provider is asked to do.', name),
    effects: described('The most the provider may ask for.', bounded(z.array(effect).check(z.minLength(1))), {
      uniqueItems: true,
    }),
    on_error: described('What happens if the provider fails or runs out of time.', choice(failureActions)),
  });
  return z.strictObject({
    enabled: described('Whether the steps run.', z.boolean()),
    required: z.optional(
      described('Refuse an agent that supports this event only in part, or not at all.', z.boolean()),
    ),
    budget_ms: z.optional(described('The time for all steps together, in place of the default.', limit)),
    steps: described('Run in order.', bounded(z.array(step))),
  });
}

const observed = event(['observe'], ['report']);
const toolMatch = z.optional(described('Limits the event to some tools. Without it, all tools match.', match));
const when = <Schema extends z.ZodMiniType>(description: string, schema: Schema) =>
  z.optional(described(description, schema));

const events = z.strictObject({
  'session.start': when('A session begins or resumes.', observed),
  'input.submit': when('A prompt is submitted.', observed),
  'tool.before': when(
    'A tool is about to run.',
    z.strictObject({
      ...event(['observe', 'block', 'replace_input', 'ask'], ['report', 'block']).shape,
      match: toolMatch,
      guard: when('Runs the steps of security.violation on the final input.', z.literal(GUARD_EVENT)),
    }),
  ),
  'tool.after': when(
    'A tool has finished or failed.',
    z.strictObject({ ...event(['observe', 'replace_result'], ['report', 'withhold_result']).shape, match: toolMatch }),
  ),
  'permission.request': when('The agent asks for a permission.', observed),
  'compact.before': when('The context is about to be compacted.', observed),
  'compact.after': when('The context has been compacted.', observed),
  'subagent.start': when('A subagent starts.', observed),
  'subagent.stop': when('A subagent stops.', observed),
  'turn.stop': when('The agent ends its turn.', observed),
  'session.end': when('A session ends.', observed),
  'model.before_request': when('A request is about to go to the model.', observed),
  'runtime.observed': when("The agent's process is registered.", observed),
  'runtime.exited': when("The agent's process has exited.", observed),
  [GUARD_EVENT]: when(
    'The last check of a tool call, after all rewrites. It runs only as the guard of tool.before.',
    event(['observe', 'block'], ['report', 'block']),
  ),
  'coverage.changed': when('What Reins can see of the agent has changed.', observed),
});

export const awSchema = z.strictObject({
  apiVersion: z.literal('aw/v1alpha1'),
  kind: z.literal('AWConfiguration'),
  metadata: z.strictObject({ name: described('Names this policy.', name) }),
  spec: z.strictObject({
    daemon: z.strictObject({
      startup: described('Whether Reins starts the daemon, or you do.', z.enum(['on_demand', 'external'])),
      endpoint: described("auto, or the absolute path of the daemon's socket.", nonEmptyText),
      state_dir: described("auto, or the absolute path of the daemon's folder.", nonEmptyText),
    }),
    execution: z.strictObject({
      guarantee: described("Enforcement rests on the agent's own hooks.", z.literal('native_hook')),
      default_event_budget_ms: described('The time for all steps of an event together.', limit),
    }),
    audit: described(
      'Every decision is recorded, without inputs or results.',
      z.strictObject({ enabled: z.literal(true), payload: z.literal('metadata_only') }),
    ),
    agents: described('What `reins run NAME` can start.', byName(agent)),
    providers: described('The programs that steps call.', byName(provider)),
    events: described('What happens when. An event that is left out is disabled.', events),
  }),
});

export type AwDocument = z.output<typeof awSchema>;
