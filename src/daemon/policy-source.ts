import { loadPlan } from '../config/aw/load.ts';
import { type Diagnostic, Refusal } from '../diagnostics/diagnostic.ts';
import { checkBuiltin } from '../providers/config-checks.ts';

/** A policy as it was when it was read. */
export interface PolicySource {
  readonly origin: 'named' | 'project' | 'user' | 'default';
  readonly file?: string;
  readonly text: string;
  /** The file, the scripts that it names, and where a later launch would look for one. */
  readonly protectedFiles: readonly string[];
}

/** Throws a Refusal with all the faults of a policy that is not valid. */
export function planOf({ file, text }: Pick<PolicySource, 'file' | 'text'>) {
  const { plan, diagnostics, locate } = loadPlan(Buffer.from(text), { file, checkBuiltin });
  if (!plan) throw new Refusal(...diagnostics);
  // A line number in the default policy would point at no file.
  return { plan, locate: file ? locate : (diagnostic: Diagnostic) => diagnostic };
}
