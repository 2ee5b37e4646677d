import { isObject } from '../../../../engine/json.ts';
import type { SecretBindings } from '../../resources.ts';
import { isBindable, missingBinding } from '../../rules/bindings.ts';
import { holdsUnsubstituted, isServed, secretRef, variablesNeeded } from '../../rules/references.ts';
import type { Setting } from '../../setting.ts';
import { type Faults, invalid } from '../../verdict.ts';
import type { Harness } from '../../vocabulary.ts';

const SEARCH_KEY = 'webSearch.apiKey';
const REALTIME_KEY = 'realtime.providers.*.apiKey';

/** By plugin, the settings under its `config` that OpenClaw reads as secrets. */
const SECRET_INPUTS: Readonly<Record<string, readonly string[]>> = {
  codex: ['appServer.authToken', 'appServer.headers.*'],
  google: [SEARCH_KEY, 'webSearch.headers.*'],
  acpx: ['mcpServers.*.env.*'],
  brave: [SEARCH_KEY],
  comfy: ['headers.*'],
  exa: [SEARCH_KEY],
  facetime: [REALTIME_KEY],
  firecrawl: [SEARCH_KEY, 'webFetch.apiKey'],
  'google-meet': [REALTIME_KEY],
  imap: ['accounts.*.password'],
  minimax: [SEARCH_KEY],
  moonshot: [SEARCH_KEY],
  parallel: [SEARCH_KEY],
  perplexity: [SEARCH_KEY],
  tavily: [SEARCH_KEY],
  'team-reports': ['discord.token', 'github.token'],
  typesafe: ['apiKey'],
  'voice-call': [REALTIME_KEY, 'streaming.providers.*.apiKey', 'tts.providers.*.apiKey', 'twilio.authToken'],
  webhooks: ['routes.*.secret'],
  xai: [SEARCH_KEY],
};

/** The IDs in `plugins.allow` or `plugins.deny`, as OpenClaw compares them. */
function idsIn(list: Setting): unknown[] {
  return list
    .items()
    .map(({ text, value }) => text?.trim().toLowerCase() ?? value)
    .filter((id) => id !== '');
}

function secretInputs(root: Setting): Setting[] {
  if (root.at('plugins.enabled').value === false) return [];
  const denied = idsIn(root.at('plugins.deny'));
  return root
    .select('plugins.entries.*')
    .filter(({ key }) => Object.hasOwn(SECRET_INPUTS, key) && !denied.includes(key))
    .filter((entry) => entry.at('enabled').value !== false)
    .flatMap((entry) => entry.at('config').select(...(SECRET_INPUTS[entry.key] ?? [])));
}

export function* checkPluginSecretInputs(root: Setting): Faults {
  if (root.at('plugins').waits || root.at('secrets').waits) return;
  for (const input of secretInputs(root)) {
    const ref = secretRef(input);
    if (isObject(input.value) ? !(ref && isServed(ref, root)) : holdsUnsubstituted(input)) {
      const accepted = '${NAME} in upper case, or exactly {source, provider, id} with a provider that serves that id';
      yield invalid(input, 'plugin_secret_input', `OpenClaw cannot read this reference. It must be ${accepted}.`);
    }
  }
}

/** Each variable that a secret input reads must be one that the Gateway will have. */
export function* checkPluginVariables(root: Setting, harness: Harness, bindings: SecretBindings | null): Faults {
  for (const input of secretInputs(root)) {
    for (const name of variablesNeeded(input, true)) {
      if (name.startsWith('APP_SERVER_') && harness.id !== 'codex') {
        yield invalid(input, 'plugin_secret_input', 'It may read an APP_SERVER_ variable only on dedicated Codex.');
      } else if (bindings && isBindable(name) && !Object.hasOwn(bindings, name)) {
        yield missingBinding(input, name);
      }
    }
  }
}

/** The plugin's own entry is not looked at: the Gateway turns it back on as it starts. */
export function* checkCodexPlugin(root: Setting): Faults {
  const [enabled, deny, allow] = [root.at('plugins.enabled'), root.at('plugins.deny'), root.at('plugins.allow')];
  const refuse = (setting: Setting, rule: string) =>
    invalid(setting, 'codex_plugin', `It must ${rule}. A Codex Gateway cannot start without the codex plugin.`);
  if (enabled.value === false) yield refuse(enabled, 'not be false');
  if (idsIn(deny).includes('codex')) yield refuse(deny, 'not list codex');
  const allowed = idsIn(allow);
  if (allowed.length && !allowed.includes('codex') && !allow.waits) yield refuse(allow, 'be empty or list codex');
}

export function* checkFileTransfer(root: Setting): Faults {
  const [deny, enabled] = [root.at('plugins.deny'), root.at('plugins.entries.file-transfer.enabled')];
  const refuse = (setting: Setting) =>
    invalid(setting, 'file_transfer_plugin', "It must leave file-transfer on, for a dedicated Harness's workspace.");
  if (idsIn(deny).includes('file-transfer')) yield refuse(deny);
  if (enabled.value === false) yield refuse(enabled);
}
