import { readSource } from '../../config/source.ts';
import { type Diagnostic, faultsOf, hasErrors } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { toSarif } from '../../diagnostics/sarif.ts';
import type { ComputeName } from '../../fleet/admission/vocabulary.ts';
import { installedVersion } from '../../process/installation.ts';
import type { JsonOption } from '../context.ts';
import { formatOf } from '../formats.ts';
import { report } from '../report.ts';

interface Options extends JsonOption {
  readonly sarif?: boolean;
  readonly compute?: ComputeName;
}

/** Each format loads only its own code. Throws no Refusal. */
export async function checkFile(
  bytes: Uint8Array,
  file: string,
  compute?: ComputeName,
): Promise<readonly Diagnostic[]> {
  switch (compute ? 'openclaw' : formatOf(file)) {
    case 'openclaw':
      return (await import('../../fleet/admission/offline/openclaw-file.ts')).checkOpenClawFile(bytes, file, compute);
    case 'agent':
      return (await import('../validate-agent.ts')).checkAgentFile(bytes, file);
    default:
      return (await import('../validate-policy.ts')).checkPolicyFile(bytes, file);
  }
}

export async function validate(files: readonly string[], options: Options): Promise<number> {
  const sources = new Map<string, Uint8Array>();
  const findings = new Map<string, readonly Diagnostic[]>();
  for (const file of new Set(files)) {
    try {
      const bytes = readSource(file);
      sources.set(file, bytes);
      findings.set(file, await checkFile(bytes, file, options.compute));
    } catch (failure) {
      findings.set(file, faultsOf(failure));
    }
  }
  const all = [...findings.values()].flat();
  if (options.sarif) {
    console.log(JSON.stringify(toSarif(all, installedVersion())));
    return hasErrors(all) ? 1 : 0;
  }
  const status = report(all, { json: options.json, sources });
  for (const [file, diagnostics] of findings) {
    if (!options.json && !hasErrors(diagnostics)) console.log(`${visible(file)} is valid.`);
  }
  return status;
}
