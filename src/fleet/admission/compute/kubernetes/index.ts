import type { InstallationSettings } from '../../installation-settings.ts';
import { readModelPolicy } from '../../rules/model-policy.ts';
import { checkMainAlone, checkWorkspaceIn, HARNESS_WORKSPACE, MANAGED_WORKSPACE } from '../../rules/workspace.ts';
import { Setting } from '../../setting.ts';
import { invalid } from '../../verdict.ts';
import { MEBIBYTE, topologyOf } from '../../vocabulary.ts';
import { type ComputeDriver, NO_REPOSITORIES, type SandboxDriver } from '../driver.ts';
import { checkCredentialSlots } from './credential-slots.ts';
import { checkCodexPassword, checkGatewaySettings } from './gateway.ts';
import { checkHarnessAuth } from './harness-auth.ts';
import { checkOneProvider } from './one-provider.ts';
import { checkCodexPlugin, checkPluginSecretInputs } from './plugins.ts';
import { checkTrustedProxy } from './trusted-proxy.ts';

export function kubernetesCompute(settings: InstallationSettings, sandbox?: SandboxDriver): ComputeDriver {
  const validateGatewaySettings: ComputeDriver['validateGatewaySettings'] = (values) =>
    checkGatewaySettings(new Setting(values), settings);
  return {
    id: 'kubernetes',
    bindsChannelSecrets: true,

    *validateConfiguration(values, options) {
      const root = new Setting(values, options?.unresolved);
      const policy = readModelPolicy(root);
      if (Buffer.byteLength(JSON.stringify(values)) >= MEBIBYTE) {
        yield invalid({ path: ['values'] }, 'too_large', 'It must be under 1 MiB, to fit in a ConfigMap.');
      }
      yield* checkCredentialSlots(root);
      yield* checkOneProvider(root, policy);
      yield* checkPluginSecretInputs(root);
      if (policy.harness === 'codex') yield* checkCodexPlugin(root);
      yield* checkTrustedProxy(root);
      if (policy.harness === 'codex') yield* checkCodexPassword(root, settings);
    },

    validateHarnessAuth: (harness, auth, values, bindings) =>
      checkHarnessAuth(new Setting(values), { harness, auth, bindings, settings, sandbox }),

    validateGatewaySettings,
    validateAgentProvisioning: validateGatewaySettings,

    *validateWorkspaceSetup({ mode }, values) {
      const root = new Setting(values);
      const usual = mode === 'dedicated' ? [MANAGED_WORKSPACE, HARNESS_WORKSPACE] : [MANAGED_WORKSPACE];
      yield* checkMainAlone(root);
      yield* checkWorkspaceIn(root, sandbox?.workspace ? [sandbox.workspace] : usual);
    },

    *validateRepositoryCredentials(harness, sandboxDriverId) {
      const hasBroker = settings.runtime && settings.network?.repositoryCredentials;
      const fits = ['embedded openclaw', 'dedicated codex'].includes(topologyOf(harness));
      if (!hasBroker || !fits || sandboxDriverId !== undefined) yield NO_REPOSITORIES;
    },
  };
}
