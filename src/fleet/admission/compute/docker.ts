import { type AuthMethods, checkAuthMethod } from '../rules/auth-method.ts';
import * as workspace from '../rules/workspace.ts';
import { Setting } from '../setting.ts';
import { invalid } from '../verdict.ts';
import { type ComputeDriver, NO_REPOSITORIES } from './driver.ts';

const METHODS: AuthMethods = { 'embedded openclaw': ['api_key'], 'dedicated codex': ['api_key'] };

export const dockerCompute: ComputeDriver = {
  id: 'docker',
  validateHarnessAuth: (harness, auth) => checkAuthMethod(METHODS, harness, auth),
  *validateWorkspaceSetup(_harness, values) {
    const root = new Setting(values);
    yield* workspace.checkMainAlone(root);
    // One volume is mounted at both.
    yield* workspace.checkWorkspaceIn(root, [workspace.MANAGED_WORKSPACE, workspace.HARNESS_WORKSPACE]);
    for (const skip of workspace.mainSettings(root, 'skipBootstrap', 'skipOptionalBootstrapFiles')) {
      if (skip.value === true || skip.items().length) {
        yield invalid(skip, 'workspace_bootstrap', `${workspace.WITH_FILES} it must skip nothing on Docker.`);
      }
    }
  },
  *validateRunnable(values) {
    const gateway = new Setting(values).at('gateway');
    const [auth, tls, tailscale] = [gateway.at('auth.mode'), gateway.at('tls.enabled'), gateway.at('tailscale.mode')];
    const refuse = (setting: Setting, rule: string) =>
      invalid(setting, 'gateway_setting', `On Docker it must ${rule}.`);
    if (auth.value === 'none') yield refuse(auth, 'not be none, since other containers can reach the gateway');
    if (tls.value === true) yield refuse(tls, 'be unset or false');
    if (tailscale.isSet && tailscale.value !== 'off') yield refuse(tailscale, 'be unset or off');
  },
  validateRepositoryCredentials: () => [NO_REPOSITORIES],
};
