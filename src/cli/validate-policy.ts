import { checkDocument } from '../config/aw/load.ts';
import { withBuiltinCheck } from '../providers/config-checker.ts';

export async function checkPolicyFile(bytes: Uint8Array, file: string) {
  return withBuiltinCheck((checkBuiltin) => checkDocument(bytes, { file, checkBuiltin }).diagnostics);
}
