import type { Path } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../engine/json.ts';
import { escapesIn } from '../../hosts/openclaw/config.ts';
import type { ComputeDriver } from './compute/driver.ts';
import type { HarnessAuth } from './resources.ts';
import { readModelPolicy } from './rules/model-policy.ts';
import { HARNESS_WORKSPACE, MANAGED_WORKSPACE, mainSettings } from './rules/workspace.ts';
import { Setting } from './setting.ts';
import { type Faults, invalid, type Verdict, verdictOf, withStatus } from './verdict.ts';
import type { HarnessId } from './vocabulary.ts';

const OUTSIDE = 'runs Codex, or its tools, outside the Harness';
const ADDS_TOOLS = 'installs tools in the Harness that no revision names';

/** Settings of the `codex` plugin, each with the one value that it may have, if any. */
const CODEX_ESCAPES: readonly [dotted: string, harmless: string | false | undefined, consequence: string][] = [
  ['appServer.transport', 'websocket', OUTSIDE],
  ['appServer.homeScope', 'agent', OUTSIDE],
  ['appServer.command', undefined, OUTSIDE],
  ['appServer.args', undefined, OUTSIDE],
  ['appServer.experimental.sandboxExecServer', false, OUTSIDE],
  ['sessionCatalog.enabled', false, OUTSIDE],
  ['supervision.enabled', false, OUTSIDE],
  ['computerUse.enabled', false, ADDS_TOOLS],
  ['computerUse.autoInstall', false, ADDS_TOOLS],
  ['codexPlugins.enabled', false, ADDS_TOOLS],
];

const PROVIDER_FIELDS = ['baseUrl', 'api', 'agentRuntime', 'models'];

/** Refuses what a launch under a policy would, on this Compute. A real deployment asks after `admitDeployment`. */
export function admitReinsPlugin(
  values: JsonObject,
  harness: HarnessId,
  compute?: ComputeDriver,
  auth?: HarnessAuth | null,
): Verdict {
  const root = new Setting(values);
  const runnable = compute?.validateRunnable?.(values) ?? [];
  if (harness !== 'codex') return verdictOf(checkEscapes(root, escapesIn(values)), runnable);
  const escapes = [...escapesIn(values, true), ...codexEscapes(root)];
  return verdictOf(
    checkEscapes(root, escapes),
    checkReachesHarness(root),
    runnable,
    withStatus(409, checkSignIn(auth)),
  );
}

function* checkSignIn(auth: HarnessAuth | null | undefined): Faults {
  if (!auth || auth.method === 'api_key') return;
  yield invalid(
    { path: ['harnessAuth', 'method'] },
    'codex_sign_in',
    'Reins signs a Codex Harness in only with api_key.',
  );
}

function* checkEscapes(root: Setting, escapes: Iterable<[Path, string]>): Faults {
  for (const [path, consequence] of escapes) {
    const setting = path.reduce((parent, part) => parent.child(part), root);
    yield invalid(setting, 'hooks_would_be_off', `It ${consequence}, so the policy could not be enforced. Remove it.`);
  }
}

function* codexEscapes(root: Setting): Iterable<[Path, string]> {
  for (const [dotted, harmless, consequence] of CODEX_ESCAPES) {
    const { isSet, value, path } = root.at(`plugins.entries.codex.config.${dotted}`);
    if (isSet && value !== harmless) yield [path, consequence];
  }
  for (const { text, path } of root.select('gateway.nodes.commands.allow.[]')) {
    if (text?.trim().startsWith('codex.')) yield [path, OUTSIDE];
  }
  const search = root.at('tools.web.search.openaiCodex.enabled');
  if (search.value === true) yield [search.path, "has the model's provider search the web, which no hook sees"];
}

/** What the Harness would otherwise drop in silence. */
function* checkReachesHarness(root: Setting): Faults {
  const refuse = (setting: Setting, message: string) => invalid(setting, 'not_for_harness', message);
  const provider = root.at('models.providers').field(readModelPolicy(root).provider ?? '');
  const rowOwn = provider.select('models.[].baseUrl', 'models.[].headers');
  for (const field of [...provider.fields().filter(({ key }) => !PROVIDER_FIELDS.includes(key)), ...rowOwn]) {
    yield refuse(field, "Of a provider's settings, a Codex Harness takes only its baseUrl. Remove it.");
  }
  const [url, api] = [provider.at('baseUrl'), provider.at('api')];
  if (url.isSet && !(/^https?:\/\/[^$]+$/.test(url.text ?? '') && URL.canParse(url.text ?? ''))) {
    yield refuse(url, "It must be an http or https URL with no variable: a Codex Harness has none of the Gateway's.");
  }
  if (api.isSet && api.value !== 'openai-responses') yield refuse(api, 'Codex speaks only openai-responses.');
  for (const workspace of mainSettings(root, 'workspace')) {
    if (workspace.value === MANAGED_WORKSPACE || workspace.value === HARNESS_WORKSPACE) continue;
    yield refuse(workspace, `For dedicated Codex it must be unset or ${MANAGED_WORKSPACE} or ${HARNESS_WORKSPACE}.`);
  }
}
