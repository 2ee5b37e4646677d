import { type Diagnostic, hasErrors } from '../diagnostics/diagnostic.ts';
import { toSarif } from '../diagnostics/sarif.ts';
import { installedVersion } from '../process/installation.ts';

/** Prints the diagnostics as SARIF on stdout, and gives the exit status. */
export function reportSarif(diagnostics: readonly Diagnostic[]): number {
  console.log(JSON.stringify(toSarif(diagnostics, installedVersion())));
  return hasErrors(diagnostics) ? 1 : 0;
}
