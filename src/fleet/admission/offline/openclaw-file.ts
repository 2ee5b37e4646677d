import { readOpenClawConfig } from '../../../config/openclaw/load.ts';
import { type Diagnostic, warning } from '../../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../../engine/json.ts';
import { openInstallation } from '../installation.ts';
import { saveRules } from '../operations/configuration.ts';
import { admitDeployment } from '../operations/deploy.ts';
import { admitReinsPlugin } from '../reins-plugin.ts';
import type { PlannedAgent, SecretBindings } from '../resources.ts';
import { isBindable } from '../rules/bindings.ts';
import { readModelPolicy } from '../rules/model-policy.ts';
import { variablesNeeded } from '../rules/references.ts';
import { Setting } from '../setting.ts';
import { faultKey, verdictOf } from '../verdict.ts';
import { type ComputeName, MOST_DEPTH } from '../vocabulary.ts';

/**
 * Checks an openclaw.json as a Configuration. What a save would refuse is an error, and what only a deployment would
 * is a warning. The file says nothing of the Agent, the bindings or the Installation, so each is taken to suit it.
 */
export async function checkOpenClawFile(bytes: Uint8Array, file: string, compute: ComputeName = 'local') {
  const { values, diagnostics, locate } = readOpenClawConfig(bytes, file, MOST_DEPTH);
  return values ? [...diagnostics, ...(await judge(values, compute)).map(locate)] : diagnostics;
}

async function judge(values: JsonObject, compute: ComputeName): Promise<Diagnostic[]> {
  const root = new Setting(values);
  const installation = openInstallation({
    compute,
    runtime: { gatewayNodeSelector: { any: 'node' }, channels: {} },
    gatewayRouting: {},
    network: { gatewayTrustedProxyCidrs: root.select('gateway.trustedProxies.[]').map(({ text = '' }) => text) },
  });
  const harness = readModelPolicy(root).harness ?? 'openclaw';
  const agent: PlannedAgent = {
    executionMode: harness === 'codex' ? 'dedicated' : 'embedded',
    harnessAuth: { method: compute === 'ssh' ? 'runtime' : 'api_key' },
  };
  const errors = verdictOf(saveRules(installation, values, undefined)).diagnostics;
  const deployment = await admitDeployment({ installation }, agent, { values, secretBindings: bindingsFor(root) });
  const reported = new Set(errors.map(faultKey));
  const warnings = [...deployment.diagnostics, ...admitReinsPlugin(values, harness, installation.compute).diagnostics]
    .filter((fault) => !reported.has(faultKey(fault)))
    .map(({ code, path, message }) => warning(code, `This would save, but not deploy. ${message}`, { path }));
  return [...errors, ...warnings];
}

function bindingsFor(root: Setting): SecretBindings {
  const settings = root.select('channels', 'plugins').flatMap((section) => [...section.walk()]);
  const names = settings.flatMap((setting) => variablesNeeded(setting, true)).filter(isBindable);
  return Object.fromEntries(names.map((name) => [name, { source: { kind: 'secret', namespaceId: '', id: '' } }]));
}
