import { loadAgentFile } from '../config/agent/load.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { BUILTIN_SCHEMAS } from '../kernel/builtins/schemas.ts';

/** One module, so that `validate` loads one chunk for this format. */
export function checkAgentFile(bytes: Uint8Array, file: string): readonly Diagnostic[] {
  return loadAgentFile(bytes, { file, env: process.env, builtinSchemas: BUILTIN_SCHEMAS }).diagnostics;
}
