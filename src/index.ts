// The library: `import { checkPolicy } from 'reins'`. The kits for writing providers have entry points of their own.
import { loadPlan } from './config/aw/load.ts';
import type { Diagnostic } from './diagnostics/diagnostic.ts';
import { checkBuiltin } from './providers/config-checks.ts';

export type { Diagnostic } from './diagnostics/diagnostic.ts';

/** All that `reins validate` says of an AW document. It is valid if none has the severity `error`. `file` is only named in them. */
export function checkPolicy(document: string | Uint8Array, file?: string): readonly Diagnostic[] {
  return loadPlan(Buffer.from(document), { file, checkBuiltin }).diagnostics;
}
