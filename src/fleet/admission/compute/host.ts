// Computes that run an embedded OpenClaw straight on a machine, in a folder of the Agent's own.
import { type AuthMethods, checkAuthMethod } from '../rules/auth-method.ts';
import { checkMainAlone, mainSettings, WITH_FILES } from '../rules/workspace.ts';
import { Setting } from '../setting.ts';
import { invalid } from '../verdict.ts';
import { type ComputeDriver, NO_REPOSITORIES } from './driver.ts';

function hostCompute(id: string, methods: AuthMethods): ComputeDriver {
  return {
    id,
    validateHarnessAuth: (harness, auth) => checkAuthMethod(methods, harness, auth),
    *validateWorkspaceSetup(_harness, values) {
      const root = new Setting(values);
      yield* checkMainAlone(root);
      for (const workspace of mainSettings(root, 'workspace')) {
        yield invalid(workspace, 'workspace_path', `${WITH_FILES} it must be unset: the host chooses the folder.`);
      }
    },
    validateRepositoryCredentials: () => [NO_REPOSITORIES],
  };
}

export const sshCompute = hostCompute('ssh', { 'embedded openclaw': ['runtime'] });
export const localCompute = hostCompute('local', { 'embedded openclaw': ['api_key', 'runtime'] });
