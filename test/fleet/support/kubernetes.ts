import { reins } from '../../support/command.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { valuesOf } from './api.ts';

export const INSTALLATION = {
  compute: 'kubernetes',
  kubernetes: { image: 'reins.test/stand-in:1' },
  network: { gatewayTrustedProxyCidrs: ['10.0.4.0/24'] },
};

export const PASSWORD = { source: 'env', provider: 'default', id: 'OPENCLAW_GATEWAY_PASSWORD' };

/** With what YAML 1.1 would fold, refuse or take for a boolean. */
export const SOUL = ' yes\r\n\tno: \u0085\u2028\u007f\ufeff 🗼 \n\n';

export const manifestOf = (agent: object = {}, values: object = valuesOf()) => ({
  apiVersion: 'reins/v1alpha1',
  namespace: 'support',
  secrets: { 'model-key': { env: 'MODEL_KEY' }, bound: { file: 'missing.txt' } },
  configurations: { base: { values, secretBindings: { ON: 'bound' } } },
  agents: {
    '7 Helpers: "ü"': {
      configuration: 'base',
      harnessAuth: { method: 'api_key', secret: 'model-key' },
      initialWorkspaceFiles: { 'SOUL.md': SOUL },
      ...agent,
    },
  },
});

export function render(manifest: object, installation: object = INSTALLATION, ...more: string[]) {
  const escaped = (value: object) =>
    JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const cwd = scratchFolder({ 'fleet.yaml': escaped(manifest), 'installation.yaml': escaped(installation) });
  const args = ['fleet', 'render', '-f', 'fleet.yaml', '--installation', 'installation.yaml', ...more];
  return reins(args, { cwd, env: { MODEL_KEY: 'c4n4ry' } });
}
