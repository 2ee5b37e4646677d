import type { JsonObject } from '../../../engine/json.ts';
import type { Installation } from '../installation.ts';
import { renderPreset, UNRESOLVED } from '../preset.ts';
import type { Configuration, PresetTemplate } from '../resources.ts';
import { checkBindingNames } from '../rules/bindings.ts';
import { checkChannelBindings } from '../rules/channels.ts';
import { checkGeneralSettings } from '../rules/general.ts';
import { checkNoInlineCredentials } from '../rules/inline-credentials.ts';
import { readModelPolicy } from '../rules/model-policy.ts';
import { checkProviderSettings } from '../rules/providers.ts';
import { checkRoster } from '../rules/roster.ts';
import { Setting, type Unresolved } from '../setting.ts';
import { type Faults, invalid, type Verdict, verdictOf } from '../verdict.ts';
import { bindingMentions, resolve, type Scope } from './scope.ts';
import { ask } from './steps.ts';

/** Without `secretBindings`, which are then not known yet, channels are not checked against them. */
export function* saveRules(
  { compute }: Installation,
  values: JsonObject,
  secretBindings: JsonObject | undefined,
  unresolved?: Unresolved,
  policy = readModelPolicy(new Setting(values, unresolved)),
): Faults {
  const root = new Setting(values, unresolved);
  yield* checkBindingNames(secretBindings);
  yield* checkProviderSettings(root);
  yield* checkGeneralSettings(root);
  yield* checkRoster(root);
  yield* policy.conflicts;
  yield* ask(() => compute.validateConfiguration?.(values, { unresolved }));
  if (compute.bindsChannelSecrets && secretBindings && !unresolved) yield* checkChannelBindings(root, secretBindings);
  yield* checkNoInlineCredentials(root);
}

/** A Configuration's create or update. On an update that leaves out the bindings, pass the stored ones. */
export async function admitConfiguration(
  scope: Scope,
  { values, secretBindings = {} }: Configuration,
): Promise<Verdict> {
  const { foreign, missing } = await resolve(scope, bindingMentions(secretBindings));
  return verdictOf(foreign, saveRules(scope.installation, values, secretBindings), missing);
}

/** A Preset's create or update. What waits on a variable is left to the launch. */
export function admitPreset({ installation, lookup }: Scope, template: PresetTemplate): Verdict {
  const { rendered, ...refused } = renderPreset(template);
  if (!rendered) return refused;
  const { values = {}, secretBindings } = rendered.configuration ?? {};
  const foreign = new Setting(rendered, UNRESOLVED)
    .select('configuration.secretBindings.*.source.namespaceId', 'agent.harnessAuth.source.namespaceId')
    .filter(({ value, waits }) => lookup && !waits && value !== lookup.namespaceId)
    .map((setting) => invalid(setting, 'foreign_reference', 'It must be this Namespace.'));
  // Only a password variable keeps the key itself out of the stored template.
  const inline = new Setting(rendered, UNRESOLVED)
    .select('agent.harnessAuth.secret')
    .filter(({ waits }) => !waits)
    .map((setting) => invalid(setting, 'inline_credential', 'It must be a password variable, never the key itself.'));
  return verdictOf(foreign, saveRules(installation, values, secretBindings, UNRESOLVED), inline);
}
