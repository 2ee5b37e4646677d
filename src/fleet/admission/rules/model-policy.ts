// Which model, and through it which Harness, a Configuration selects.
import { isObject } from '../../../engine/json.ts';
import type { Setting } from '../setting.ts';
import { chain, type Fault, type Faults, invalid } from '../verdict.ts';
import { HARNESS_IDS, type HarnessId } from '../vocabulary.ts';

export interface ModelPolicy {
  /** Absent from a draft, and where there are conflicts. */
  readonly harness?: HarnessId;
  readonly primary?: Setting;
  /** The primary's, unless it waits on a variable. */
  readonly provider?: string;
  /** Every primary and fallback. */
  readonly selected: readonly Setting[];
  readonly conflicts: readonly Fault[];
}

/** From `provider/model` to each `agentRuntime.id` that applies to it. */
type Runtimes = (model: Setting) => readonly Setting[];

/** A model setting is one name, or a primary with fallbacks. */
export function modelNames(setting: Setting): Setting[] {
  return isObject(setting.value) ? setting.select('primary', 'fallbacks.[]') : [setting];
}

/** What stands before the first slash. An alias has none, nor has a name whose provider waits. */
export function providerOf(model: Setting): string | undefined {
  const { text = '' } = model;
  const slash = text.indexOf('/');
  return slash < 1 || slash === text.length - 1 || providerWaits(model) ? undefined : text.slice(0, slash);
}

export const providerWaits = (model: Setting) => model.waits && model.isWaiting(model.text?.split('/', 1)[0] ?? '');

/** A catalog row's `provider/model`. Its `id` may leave the provider out. */
export function rowModel(provider: Setting, row: Setting): string {
  const id = row.at('id').text ?? '';
  return id.startsWith(`${provider.key}/`) ? id : `${provider.key}/${id}`;
}

export function readModelPolicy(root: Setting): ModelPolicy {
  const settings = root.select('agents.defaults.model', 'agents.entries.*.model');
  const selected: Setting[] = [];
  for (const setting of settings) for (const name of modelNames(setting)) selected.push(name);
  const primaries = selected.filter(({ key }) => key !== '');
  const [primary] = primaries;
  const malformed = [...checkNames(settings, selected)];
  if (malformed.length) return { selected, conflicts: malformed };
  if (!primary) return { harness: 'openclaw', selected, conflicts: [] };

  const lists = root.select('agents.defaults.models', 'agents.entries.*.models');
  const providers = root.select('models.providers.*');
  const runtimes = runtimesIn(lists, providers);
  const conflicts = [...checkSameModel(primary, primaries, selected)];
  // Every other conflict is in one of these.
  if (lists.length || providers.length) {
    const keys = lists.flatMap((list) => list.keys());
    const others = chain(
      checkRuntimes(root, primary, selected, runtimes),
      checkFurtherKeys(root, keys, primary, selected, runtimes),
      checkCatalogRows(providers, [...selected, ...keys]),
    );
    for (const conflict of others) conflicts.push(conflict);
  }
  const harnesses = new Set(selected.map((model) => runtimes(model)[0]?.value ?? impliedHarness(root, model)));
  const harness = conflicts.length || harnesses.size > 1 ? undefined : HARNESS_IDS.find((id) => harnesses.has(id));
  return { harness, primary, provider: providerOf(primary), selected, conflicts };
}

/** For a deployment, which a draft cannot have. */
export function* checkSelectsHarness(root: Setting, { harness, conflicts }: ModelPolicy): Faults {
  yield* conflicts;
  if (harness || conflicts.length) return;
  const place = 'agents.defaults.models["<provider>/<model>"].agentRuntime.id';
  const message = `No Harness is selected. For the primary model and each fallback, set ${place} to openclaw or codex.`;
  yield invalid(root.at('agents.defaults.models'), 'no_harness', message);
}

/** OpenClaw may route these providers to another Harness by itself, so they must say which they want. */
function impliedHarness(root: Setting, model: Setting): HarnessId | undefined {
  const provider = providerOf(model);
  if (provider === undefined || provider === 'openai' || provider === 'codex') return undefined;
  const isDeclared = (dotted: string) => root.at(dotted).field(provider, 0).isSet;
  return isDeclared('models.providers') || isDeclared('plugins.entries') ? undefined : 'openclaw';
}

function runtimesIn(lists: readonly Setting[], providers: readonly Setting[]): Runtimes {
  // By model or provider, then by value, so that a long roster that repeats itself costs nothing more.
  const index = new Map<string, Map<unknown, Setting>>();
  const note = (name: string, owner: Setting) => {
    const id = owner.at('agentRuntime.id');
    const known = index.get(name) ?? new Map();
    if (id.isSet && known.size < 3 && !known.has(id.value)) index.set(name, known.set(id.value, id));
  };
  for (const list of lists) for (const entry of list.select('*')) note(entry.key, entry);
  for (const provider of providers) {
    for (const row of provider.select('models.[]')) note(rowModel(provider, row), row);
    note(`${provider.key}/`, provider);
  }
  if (index.size === 0) return () => [];
  return ({ text = '' }) =>
    [text, `${text.split('/', 1)[0]}/`].flatMap((name) => [...(index.get(name)?.values() ?? [])]);
}

function* checkNames(settings: readonly Setting[], selected: readonly Setting[]): Faults {
  for (const model of selected) {
    if (!providerOf(model) && !model.waits) yield invalid(model, 'model_name', 'It must be <provider>/<model>.');
  }
  for (const setting of settings) {
    const fallbacks = setting.at('fallbacks');
    if (fallbacks.isSet && !Array.isArray(fallbacks.value))
      yield invalid(fallbacks, 'wrong_type', 'It must be a list of models.');
  }
}

function isOnOtherProvider(model: Setting, primary: Setting): boolean {
  const [own, wanted] = [providerOf(model), providerOf(primary)];
  return own !== undefined && wanted !== undefined && own !== wanted;
}

function* checkSameModel(primary: Setting, primaries: readonly Setting[], selected: readonly Setting[]): Faults {
  for (const other of primaries) {
    if (other.value !== primary.value && !other.waits && !primary.waits) {
      yield invalid(other, 'primary_model', 'The defaults and every agent must have the same primary model.');
    }
  }
  for (const fallback of selected.filter((model) => model.key === '' && isOnOtherProvider(model, primary))) {
    yield invalid(fallback, 'fallback_provider', "A fallback must be on the primary model's provider.");
  }
}

function* checkRuntimes(root: Setting, primary: Setting, selected: readonly Setting[], runtimes: Runtimes): Faults {
  const ids = [...new Set([primary, ...selected].flatMap(runtimes))].filter(({ waits }) => !waits);
  const known = ids.filter(({ value }) => HARNESS_IDS.some((id) => id === value));
  const [first] = known;
  const wanted = runtimes(primary).length ? first?.value : (impliedHarness(root, primary) ?? first?.value);
  for (const id of ids) {
    if (!HARNESS_IDS.some((name) => name === id.value)) {
      yield invalid(id, 'agent_runtime', 'It must be openclaw or codex.');
    } else if (id.value !== wanted) {
      yield invalid(id, 'agent_runtime', 'The primary model and its fallbacks must all select the same Harness.');
    }
  }
  const provider = providerOf(primary);
  if (first && wanted === 'codex' && provider !== undefined && provider !== 'codex') {
    const plugin = root.at('plugins.entries.codex');
    const [enabled, transport] = [plugin.at('enabled'), plugin.at('config.appServer.transport')];
    const dials = (enabled.value === true || enabled.waits) && (transport.value === 'websocket' || transport.waits);
    if (provider === 'openai' && dials) return;
    const exception = 'or openai with plugins.entries.codex enabled and its config.appServer.transport websocket';
    yield invalid(first, 'agent_runtime', `It may be codex only for the provider codex, ${exception}.`);
  }
}

/** A user can switch to any key of `models`, so each must run where the primary does. */
function* checkFurtherKeys(
  root: Setting,
  keys: readonly Setting[],
  primary: Setting,
  selected: readonly Setting[],
  runtimes: Runtimes,
): Faults {
  const names = new Set(selected.map(({ value }) => value));
  const [explicit] = runtimes(primary);
  for (const key of keys) {
    if (names.has(key.value)) continue;
    const ids = runtimes(key);
    const wanted = explicit?.value ?? impliedHarness(root, primary);
    const differs = ids.length ? wanted && ids.some(({ value }) => value !== wanted) : explicit;
    if (isOnOtherProvider(key, primary)) {
      yield invalid(key, 'model_provider', "It must be a model of the primary model's provider.");
    } else if (differs && ![key, primary, explicit, ...ids].some((setting) => setting?.waits)) {
      yield invalid(key, 'agent_runtime', 'It must have the same agentRuntime.id as the primary model.');
    }
  }
}

function* checkCatalogRows(providers: readonly Setting[], offered: readonly Setting[]): Faults {
  const names = new Set(offered.map(({ value }) => value));
  const isSettled = !offered.some(({ waits }) => waits);
  const seen = new Set<string>();
  for (const provider of providers) {
    for (const row of provider.select('models.[]')) {
      const name = rowModel(provider, row);
      if (seen.has(name)) yield invalid(row.at('id'), 'catalog_row', 'Each model may have one row.');
      else if (isSettled && !row.isWaiting(name) && !names.has(name)) {
        yield invalid(
          row.at('id'),
          'catalog_row',
          "It must be the primary model, a fallback or a key of an agent's models.",
        );
      }
      seen.add(name);
    }
  }
}
