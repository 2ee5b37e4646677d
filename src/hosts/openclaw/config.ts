// What Reins needs of OpenClaw's config: what it refuses, and what it pins for a launch.
import type { Path } from '../../diagnostics/diagnostic.ts';
import { asObject, asText, isObject, type Json, type JsonObject } from '../../engine/json.ts';
import { isOwnEntry } from '../install/json-edit.ts';
import { HOOKS_OFF, wouldEscape } from '../launching.ts';
import { PLUGIN_ID } from './plugin-api.ts';
import { merged } from './read-config.ts';

/** Without conversation access OpenClaw leaves out the hooks at the start and the end of a turn. */
export const PLUGIN_ENTRY = { enabled: true, hooks: { allowConversationAccess: true } };

export const OTHER_RUNTIME = "hands turns to another program, whose tools' results OpenClaw cannot change";

/** Plugins that hand turns to another agent program. */
const RUNTIME_PLUGINS = ['codex', 'copilot', 'acpx'];
const OWN_RUNTIMES = ['openclaw', 'pi', 'auto', 'default'];

/** Such as `claude-cli/claude-sonnet-5`. */
export const isCliModel = (reference: string) => /^[\w-]+-cli\//i.test(reference.trim());

export const listOf = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : []);

/** Every value under this one, with its path. */
function* walk(value: Json | undefined, path: Path): Generator<[Path, Json]> {
  if (value === undefined) return;
  yield [path, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) yield* walk(child, [...path, key]);
}

function namesOtherRuntime(path: Path, value: Json): boolean {
  const text = asText(value)?.trim().toLowerCase();
  const field = path.slice(-2).join('.');
  if (text === undefined) return false;
  if (field === 'agentRuntime.id') return !OWN_RUNTIMES.includes(text);
  return field === 'runtime.type' ? text === 'acp' : path.includes('model') && isCliModel(text);
}

/** The Gateway of a dedicated Agent hands turns to a Codex that is under the policy through hooks of its own. */
const runtimePlugins = (dedicated: boolean) => RUNTIME_PLUGINS.filter((id) => !(dedicated && id === 'codex'));

/** The settings that Reins could override only by undoing a choice of the user's, each with what it does. */
export function* escapesIn(config: JsonObject, dedicated = false): Generator<[path: Path, consequence: string]> {
  const { enabled, deny, entries } = asObject(config.plugins);
  if (enabled === false) yield [['plugins', 'enabled'], HOOKS_OFF];
  if (listOf(deny).some((id) => String(id).trim().toLowerCase() === PLUGIN_ID))
    yield [['plugins', 'deny'], "shuts out Reins's plugin"];
  for (const id of runtimePlugins(dedicated)) {
    if (asObject(asObject(entries)[id]).enabled === true) yield [['plugins', 'entries', id], OTHER_RUNTIME];
  }
  for (const [path, value] of [...walk(config.agents, ['agents']), ...walk(config.models, ['models'])]) {
    if (namesOtherRuntime(path, value) && !(dedicated && value === 'codex')) yield [path, OTHER_RUNTIME];
  }
}

export function refuseEscapes(config: JsonObject, file: string, dedicated = false): void {
  for (const [path, consequence] of escapesIn(config, dedicated))
    throw wouldEscape(path.join('.'), consequence, { file });
}

/** The settings under which a tool's output would reach the model unchecked, each with the value that prevents it. */
export function pinsFor(config: JsonObject): [path: readonly string[], value: Json][] {
  const pins: [readonly string[], Json][] = [
    [['tools', 'codeMode'], false],
    [['tools', 'exec', 'notifyOnExit'], false],
  ];
  for (const [path, value] of walk(config.agents, ['agents'])) {
    if (value !== false && ['codeMode', 'notifyOnExit'].includes(String(path.at(-1))))
      pins.push([path.map(String), false]);
  }
  const { toolSearch } = asObject(config.tools);
  if (toolSearch === true) pins.push([['tools', 'toolSearch'], { mode: 'tools' }]);
  else if (isObject(toolSearch) && Object.keys(toolSearch).length > 0 && (toolSearch.mode ?? 'code') === 'code')
    pins.push([['tools', 'toolSearch', 'mode'], 'tools']);
  return pins;
}

function withValue(parent: Json | undefined, [key, ...rest]: readonly string[], value: Json): Json {
  if (key === undefined) return value;
  if (Array.isArray(parent)) return parent.with(Number(key), withValue(parent[Number(key)], rest, value));
  return { ...asObject(parent), [key]: withValue(asObject(parent)[key], rest, value) };
}

/** The user's config for one launch, with the plugin in `pluginFolder` in the place of an installed one. */
export function launchConfig(config: JsonObject, pluginFolder: string, dedicated = false): Json {
  const { allow, load } = asObject(config.plugins);
  const paths = [...listOf(asObject(load).paths).filter((path) => !isOwnEntry(path)), pluginFolder];
  const added = merged(config, {
    acp: { enabled: false },
    plugins: {
      entries: Object.fromEntries(runtimePlugins(dedicated).map((id) => [id, { enabled: false }])),
      // An empty list allows every plugin.
      ...(listOf(allow).length > 0 && { allow: [PLUGIN_ID] }),
    },
  });
  const pins: ReturnType<typeof pinsFor> = [
    ...pinsFor(config),
    [['plugins', 'load', 'paths'], paths],
    [['plugins', 'entries', PLUGIN_ID], PLUGIN_ENTRY],
  ];
  return pins.reduce((changed, [path, value]) => withValue(changed, path, value), added);
}
