import { type Diagnostic, hasErrors } from '../diagnostics/diagnostic.ts';
import { toJson, toText } from '../diagnostics/render.ts';

/** Prints diagnostics, as the JSON report on stdout or as text on stderr, and gives the exit status. */
export function report(diagnostics: readonly Diagnostic[], options: { readonly json?: boolean }): number {
  const ok = !hasErrors(diagnostics);
  if (options.json) console.log(JSON.stringify({ ok, diagnostics: diagnostics.map(toJson) }));
  else for (const diagnostic of diagnostics) console.error(toText(diagnostic));
  return ok ? 0 : 1;
}
