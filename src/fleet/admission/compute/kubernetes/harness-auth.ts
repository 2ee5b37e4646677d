import type { InstallationSettings } from '../../installation-settings.ts';
import type { HarnessAuth, SecretBindings } from '../../resources.ts';
import { type AuthMethods, checkAuthMethod } from '../../rules/auth-method.ts';
import { checkChannelBindings, enabledChannels } from '../../rules/channels.ts';
import { readModelPolicy } from '../../rules/model-policy.ts';
import { checkRoster, isMain, roster } from '../../rules/roster.ts';
import type { Setting } from '../../setting.ts';
import { conflict, type Faults, invalid } from '../../verdict.ts';
import { type Harness, topologyOf } from '../../vocabulary.ts';
import { NO_CREDENTIAL_GATEWAY, type SandboxDriver } from '../driver.ts';
import { checkCredentialSlots } from './credential-slots.ts';
import { checkCatalog, checkStartupReferences } from './model-check.ts';
import { checkOneProvider, PROVIDERS } from './one-provider.ts';
import { checkCodexPlugin, checkFileTransfer, checkPluginSecretInputs, checkPluginVariables } from './plugins.ts';

const METHODS: AuthMethods = {
  'embedded openclaw': ['api_key'],
  'dedicated openclaw': ['api_key', 'credential_source'],
  'dedicated codex': ['api_key', 'credential_source', 'codex_pat', 'oauth'],
};

const UNFIT_PROVIDER = conflict(
  'unsupported_provider',
  'Kubernetes runs openai models on every topology, anthropic models on embedded OpenClaw, codex models on dedicated Codex, and no others.',
);

interface Subject {
  readonly harness: Harness;
  readonly auth: HarnessAuth;
  readonly bindings: SecretBindings | null;
  readonly settings: InstallationSettings;
  readonly sandbox?: SandboxDriver;
}

export function* checkHarnessAuth(root: Setting, subject: Subject): Faults {
  const { harness, auth, bindings, settings } = subject;
  const isDedicated = harness.mode === 'dedicated';
  const policy = readModelPolicy(root);
  const provider = PROVIDERS.get(policy.provider);
  const fits = provider?.topologies.includes(topologyOf(harness));

  yield* checkRoster(root);
  yield* checkCredentialSlots(root);
  if (isDedicated) yield* checkHoldsMain(root);
  yield* checkPluginSecretInputs(root);
  if (isDedicated && settings.runtime) yield* checkFileTransfer(root);
  if (harness.id === 'codex') yield* checkCodexPlugin(root);
  yield* checkAuthMethod(METHODS, harness, auth);
  yield* checkMethodIsSupplied(subject);
  if (!policy.primary) {
    yield invalid(
      root.at('agents.defaults.model'),
      'no_model',
      'It must name the primary model, as <provider>/<model>.',
    );
  }
  yield* checkOneProvider(root, policy);
  if (policy.primary && !fits) yield UNFIT_PROVIDER;
  if (bindings) yield* checkChannelBindings(root, bindings);
  if (fits && harness.id === 'openclaw') yield* checkStartupReferences(root, policy);
  if (fits && harness.id === 'openclaw' && isDedicated) yield* checkCatalog(root, policy, auth);
  if (bindings) yield* checkChannelRuntime(root, subject);
  yield* checkPluginVariables(root, harness, bindings);
  if (isDedicated) yield* checkPlacement(settings);
}

function* checkHoldsMain(root: Setting): Faults {
  const entries = roster(root);
  if (entries.length && !entries.some(isMain)) {
    yield invalid(root.at('agents.entries'), 'roster', 'For a dedicated Agent it must hold main, or be empty.');
  }
}

function* checkMethodIsSupplied({ auth: { method }, sandbox }: Subject): Faults {
  if (method === 'oauth' && sandbox) {
    yield conflict('oauth_with_sandbox', 'A Harness cannot sign in by OAuth inside a Sandbox.');
  }
  if (method === 'credential_source' && !sandbox?.credentialGateway) {
    yield NO_CREDENTIAL_GATEWAY;
  }
}

function* checkChannelRuntime(root: Setting, { harness, settings }: Subject): Faults {
  if (harness.mode === 'dedicated' && settings.runtime?.channels) return;
  for (const channel of enabledChannels(root)) {
    const needs = "executionMode dedicated and the Installation's runtime.channels";
    yield invalid(channel, 'channel_runtime', `On Kubernetes an enabled channel needs ${needs}.`);
  }
}

function* checkPlacement({ runtime, gatewayRouting }: InstallationSettings): Faults {
  if (!runtime) return;
  const message = 'The Installation must set it before it can run a dedicated Agent.';
  if (!gatewayRouting) yield invalid({ path: ['gatewayRouting'] }, 'placement', message);
  if (!Object.keys(runtime.gatewayNodeSelector ?? {}).length) {
    yield invalid({ path: ['runtime', 'gatewayNodeSelector'] }, 'placement', message);
  }
}
