// An Agent has one credential, for its primary model's provider. Nothing may call another.
import { type ModelPolicy, modelNames, providerOf, providerWaits } from '../../rules/model-policy.ts';
import { holdsSubstitution, isServed, secretRef, wholeVariable } from '../../rules/references.ts';
import { agentScopes } from '../../rules/roster.ts';
import type { Setting } from '../../setting.ts';
import { type Faults, invalid } from '../../verdict.ts';
import type { Topology } from '../../vocabulary.ts';

interface Provider {
  /** Where an `api_key` binding is delivered. */
  readonly variable: string;
  readonly topologies: readonly Topology[];
}

export const PROVIDERS: ReadonlyMap<string | undefined, Provider> = new Map([
  [
    'openai',
    { variable: 'OPENAI_API_KEY', topologies: ['embedded openclaw', 'dedicated openclaw', 'dedicated codex'] },
  ],
  ['anthropic', { variable: 'ANTHROPIC_API_KEY', topologies: ['embedded openclaw'] }],
  ['codex', { variable: 'OPENAI_API_KEY', topologies: ['dedicated codex'] }],
]);

const SHARED = ['tools.exec.reviewer.model', 'tts.summaryModel'];
const PER_AGENT = [
  ...['model', 'utilityModel', 'decisionModel', 'imageModel', 'pdfModel'],
  ...['subagents.model', 'heartbeat.model', 'compaction.model', ...SHARED],
];
const AT_ROOT = [...SHARED, 'hooks.gmail.model', 'hooks.mappings.[].model', 'channels.modelByChannel.*.*'];

export function* checkOneProvider(root: Setting, { harness, provider }: ModelPolicy): Faults {
  const variable = PROVIDERS.get(provider)?.variable;
  if (!harness || !variable) return;
  const isCodex = harness === 'codex';

  for (const { model, use } of selections(root)) {
    if (providerWaits(model)) continue;
    const own = /^\s*openrouter:(auto|free)\s*$/i.test(model.text ?? '') ? 'openrouter' : providerOf(model);
    if (isCodex && use === 'media') {
      yield invalid(model, 'codex_media_model', 'It must be unset: dedicated Codex serves chat models only.');
    } else if (own !== undefined && own !== provider) {
      yield invalid(model, 'model_provider', "It must be a model of the primary model's provider.");
    } else if (isCodex && use === 'policy' && own === undefined) {
      yield invalid(model, 'codex_policy_entry', 'On dedicated Codex it must be <provider>/<model>, not an alias.');
    }
  }

  for (const owner of root.select('models.providers.*')) {
    const key = owner.at('apiKey');
    const ref = secretRef(key);
    // An inline key is refused on every Compute, by another rule.
    if (!ref && !holdsSubstitution(key)) continue;
    if (key.waits || owner.isWaiting(owner.key) || (ref && root.at('secrets').waits)) continue;
    const readsBinding = ref
      ? ref.source === 'env' && ref.id === variable && isServed(ref, root)
      : wholeVariable(key.text) === variable;
    if (isCodex) {
      yield invalid(key, 'api_key', 'It must be unset: dedicated Codex signs in through harnessAuth.');
    } else if (owner.key !== provider) {
      yield invalid(key, 'api_key', "Only the primary model's provider may have one.");
    } else if (!readsBinding) {
      const accepted = `\${${variable}}, or an env SecretRef to that variable whose provider allows it`;
      yield invalid(key, 'api_key', `It must be unset, ${accepted}.`);
    }
  }
}

function selections(root: Setting) {
  const as = (use: 'chat' | 'media' | 'policy', settings: Setting[]) =>
    settings.flatMap(modelNames).map((model) => ({ model, use }));
  return [
    ...agentScopes(root).flatMap((scope) => [
      ...as('chat', scope.select(...PER_AGENT)),
      ...as('media', scope.select('voiceModel', 'mediaModels.*')),
      ...as('policy', [...scope.at('models').keys(), ...scope.select('modelPolicy.allow.[]')]),
    ]),
    ...as('chat', root.select(...AT_ROOT)),
  ];
}
