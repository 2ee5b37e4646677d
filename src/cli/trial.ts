import { Binding } from '../daemon/binding.ts';
import type { PolicySource } from '../daemon/policy-source.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Host, Route } from '../hosts/host.ts';
import { capabilitiesOf } from '../hosts/registry.ts';
import { environment } from './context.ts';

/** Admits a policy with no daemon, and keeps nothing. Gives the warnings, or throws a Refusal. */
export async function tryAdmission(
  policy: PolicySource,
  host: Host,
  route: Route,
  agent?: string,
  directory = process.cwd(),
): Promise<readonly Diagnostic[]> {
  const place = { directory, env: environment(), instanceId: null, maskKey: '' };
  const binding = await Binding.admit({ host, capabilities: capabilitiesOf(host, route), policy, agent, ...place });
  await binding.close();
  return binding.warnings;
}
