// The rules that relate one field to another. They read the raw document, so that they also run when its shape has
// faults, and they stay silent on any value that the shape check refuses.
import { type Diagnostic, error, type Path, warning } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { asObject, isObject, type JsonObject } from '../../engine/json.ts';
import { builtinName, type ProviderConfig } from '../../engine/plan.ts';
import { EVENT_NAMES } from '../../engine/vocabulary.ts';
import { GUARD_EVENT, MOST_ENTRIES, NAME } from './schema.ts';

/** Paths start inside `config`. A fault of code `unknown_builtin` is about the name. */
export type CheckBuiltin = (name: string, config: ProviderConfig) => readonly Diagnostic[];

const EVENTS = ['spec', 'events'];
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value.slice(0, MOST_ENTRIES) : []);

export function* checkRelations(document: unknown, checkBuiltin?: CheckBuiltin): Generator<Diagnostic> {
  const { agents, providers, events } = asObject(asObject(document).spec);
  if (isObject(agents) && Object.keys(agents).length === 0) {
    yield warning('no_agents', 'No agent is declared, so `reins run` has nothing to start.', {
      path: ['spec', 'agents'],
    });
  }
  const declared = isObject(providers) ? Object.keys(providers).filter((id) => NAME.test(id)) : undefined;
  for (const id of listOf(declared) as string[]) {
    if (checkBuiltin) yield* builtinFaults(asObject(asObject(providers)[id]), ['spec', 'providers', id], checkBuiltin);
  }
  const knownProviders = declared && declared.length <= MOST_ENTRIES ? declared : undefined;
  for (const name of EVENT_NAMES) {
    const event = asObject(asObject(events)[name]);
    yield* eventFaults(event, [...EVENTS, name]);
    yield* stepFaults(event, name, knownProviders);
  }
  yield* guardFaults(asObject(events));
}

function* builtinFaults({ transport, config }: JsonObject, path: Path, checkBuiltin: CheckBuiltin) {
  const argv = listOf(asObject(transport).argv);
  const name = argv.every((argument) => typeof argument === 'string') ? builtinName(argv) : undefined;
  if (name === undefined || !isObject(config)) return;
  for (const fault of checkBuiltin(name, config as ProviderConfig)) {
    const inner = fault.code === 'unknown_builtin' ? ['transport', 'argv', 2] : ['config', ...(fault.path ?? [])];
    yield { ...fault, path: [...path, ...inner] };
  }
}

function* eventFaults(event: JsonObject, path: Path) {
  if (event.enabled === false && event.required === true) {
    yield error('disabled_required', 'A disabled event cannot be required.', { path: [...path, 'required'] });
  }
  const { tools } = asObject(event.match);
  if (Array.isArray(tools) && tools.includes('*') && tools.length > 1) {
    yield error('wildcard_mixed', 'The selector for all tools must stand alone.', {
      path: [...path, 'match', 'tools', tools.indexOf('*')],
    });
  }
}

function* stepFaults(event: JsonObject, eventName: string, providers: readonly string[] | undefined) {
  const steps = listOf(event.steps).map(asObject);
  const ids = steps.map((step) => step.id);
  for (const [index, { id, provider, effects, enabled }] of steps.entries()) {
    const at = (...inner: Path) => ({ path: [...EVENTS, eventName, 'steps', index, ...inner] });
    if (typeof id === 'string' && ids.indexOf(id) < index) {
      yield error(
        'duplicate_step',
        `Step ids are unique in an event, and steps[${ids.indexOf(id)}] has this one.`,
        at('id'),
      );
    }
    if (typeof provider === 'string' && NAME.test(provider) && providers?.includes(provider) === false) {
      const message = `It must be a key of spec.providers.${didYouMean(provider, providers)}`;
      yield error('unknown_provider', message, at('provider'));
    }
    const asked = listOf(effects);
    const repeat = asked.findIndex((effect, place) => asked.indexOf(effect) < place);
    if (repeat >= 0) yield error('duplicate_effect', 'This effect is already in the list.', at('effects', repeat));
    if (eventName === 'tool.before' && asked.includes('ask') && event.enabled !== false && enabled !== false) {
      const message = 'This effect is reserved: only a disabled step may keep it. Use observe, block or replace_input.';
      yield error('reserved_effect', message, at('effects', asked.indexOf('ask')));
    }
  }
}

function* guardFaults(events: JsonObject) {
  const before = asObject(events['tool.before']);
  const guard = asObject(events[GUARD_EVENT]);
  const path = [...EVENTS, 'tool.before', 'guard'];
  if (before.guard === GUARD_EVENT && events[GUARD_EVENT] === undefined) {
    yield error('guard_undeclared', `The guard needs a ${GUARD_EVENT} event under spec.events.`, { path });
  } else if (before.guard === GUARD_EVENT && before.enabled === true && guard.enabled === false) {
    yield error('guard_disabled', `While tool.before is enabled, its guard, ${GUARD_EVENT}, must be too.`, { path });
  } else if (guard.enabled === true && (before.guard === undefined || before.enabled === false)) {
    yield error('guard_unused', 'This event would never run: it runs only as the guard of an enabled tool.before.', {
      path: [...EVENTS, GUARD_EVENT, 'enabled'],
      remedy: `Enable tool.before and give it "guard: ${GUARD_EVENT}", or disable this event.`,
    });
  }
}
