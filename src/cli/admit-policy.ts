import { type Diagnostic, Refusal } from '../diagnostics/diagnostic.ts';
import { hostNamed } from '../hosts/registry.ts';
import { type JsonOption, loadContext } from './context.ts';
import { report } from './report.ts';
import { tryAdmission } from './trial.ts';

/** Checks each agent of an aw.yaml against its host and the providers, as a launch would. */
export async function admitPolicy(file: string, options: JsonOption): Promise<number> {
  const { policy, plan } = await loadContext({ config: file, whenUntrusted: 'refuse' });
  const diagnostics = new Map<string, Diagnostic>();
  for (const [agent, { adapter }] of plan.agents) {
    const found = await (async () => tryAdmission(policy, hostNamed(adapter), 'launched', agent))().catch((failure) => {
      if (failure instanceof Refusal) return failure.diagnostics;
      throw failure;
    });
    for (const diagnostic of found) diagnostics.set(JSON.stringify(diagnostic), diagnostic);
  }
  const status = report([...diagnostics.values()], options);
  if (status === 0 && !options.json) console.log(`Admitted: ${[...plan.agents.keys()].join(', ') || 'no agents'}.`);
  return status;
}
