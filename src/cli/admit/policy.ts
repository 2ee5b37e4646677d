import { type Diagnostic, faultsOf } from '../../diagnostics/diagnostic.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { type JsonOption, loadContext } from '../context.ts';
import { distinct, report } from '../report.ts';
import { tryAdmission } from '../trial.ts';

/** Checks each agent of an aw.yaml against its host and the providers, as a launch would. */
export async function admitPolicy(file: string, options: JsonOption): Promise<number> {
  const { policy, plan } = await loadContext({ config: file, whenUntrusted: 'refuse' });
  const found: Diagnostic[] = [];
  for (const [agent, { adapter }] of plan.agents)
    found.push(...(await tryAdmission(policy, hostNamed(adapter), 'launched', agent).catch(faultsOf)));
  const status = report(distinct(found), options);
  if (status === 0 && !options.json) console.log(`Admitted: ${[...plan.agents.keys()].join(', ') || 'no agents'}.`);
  return status;
}
