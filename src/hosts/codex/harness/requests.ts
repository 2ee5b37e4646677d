// What the Gateway may ask of Codex. A client's settings for a thread outrank Codex's command line, and OpenClaw's
// would replace Reins's hooks with its own, or switch hooks off.
import { asObject, isObject, type Json, type JsonObject } from '../../../engine/json.ts';
import { GATEWAY_TOOLS } from './terms.ts';

/** Others run a command or a tool with no hook, or change Codex's files, settings or account. */
const METHODS = new Set(
  `initialize initialized turn/start turn/steer turn/interrupt review/start
  thread/start thread/resume thread/fork thread/read thread/list thread/loaded/list thread/turns/list thread/items/list
  thread/inject_items thread/compact/start thread/rollback thread/name/set thread/unsubscribe thread/archive
  thread/unarchive thread/delete thread/goal/get thread/goal/set thread/goal/clear thread/backgroundTerminals/list
  thread/backgroundTerminals/terminate model/list modelProvider/capabilities/read account/read account/rateLimits/read
  config/read configRequirements/read experimentalFeature/list hooks/list skills/list mcpServerStatus/list
  app/installed app/list app/read plugin/installed plugin/list plugin/read`.split(/\s+/),
);

/** They decide which hooks run, what runs unseen by them, or where the key is sent. */
const HARNESS_OWN =
  /^(hooks|bypass_hook_trust|notify|web_search|profiles?|model_providers?|\w+_base_url|features\.((codex_)?hooks|unified_exec_tty|plugins|apps))(\.|$)/;

const OPENS_THREAD = /^thread\/(start|resume|fork)$/;

/** The message as Codex may have it, or nothing if it may not. */
export function admitted(message: JsonObject): JsonObject | undefined {
  const { method, params } = message;
  // An answer to a request of Codex's.
  if (method === undefined) return message;
  if (typeof method !== 'string' || !METHODS.has(method)) return undefined;
  if (!OPENS_THREAD.test(method)) return message;
  const { config, dynamicTools } = asObject(params);
  // A bare resume joins a thread that may be loaded, and must not look like a change of its settings.
  if (config == null && method === 'thread/resume') return { ...message, params: asObject(params) };
  const kept = Object.entries(asObject(config))
    .flatMap(oneByOne)
    .filter(([key]) => !HARNESS_OWN.test(key.replace(/["'\s]/g, '')));
  const own = {
    config: Object.fromEntries(kept),
    dynamicTools: Array.isArray(dynamicTools) ? inNamespace(dynamicTools.map(asObject)) : undefined,
  };
  return { ...message, params: { ...asObject(params), ...own } };
}

/** By its bare name a hook could not tell a tool of the Gateway's from one of Codex's, and both parts would judge it. */
function inNamespace(specs: readonly JsonObject[]): JsonObject[] {
  const others = specs.filter(({ type, name }) => type === 'namespace' && name !== GATEWAY_TOOLS);
  const tools = specs.filter((spec) => !others.includes(spec)).flatMap((spec) => spec.tools ?? spec);
  return tools.length > 0 ? [{ type: 'namespace', name: GATEWAY_TOOLS, description: '', tools }, ...others] : others;
}

/** The whole table of features would replace those that the launch pins. */
function oneByOne([key, value]: [string, Json | undefined]): [string, Json | undefined][] {
  if (key !== 'features') return [[key, value]];
  return isObject(value) ? Object.entries(value).map(([name, each]) => [`features.${name}`, each]) : [];
}
