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
  validateRepositoryCredentials: () => [NO_REPOSITORIES],
};
