import { checkDocument } from '../config/aw/load.ts';
import { checkBuiltin } from '../providers/config-checks.ts';

export function checkPolicyFile(bytes: Uint8Array, file: string) {
  return checkDocument(bytes, { file, checkBuiltin }).diagnostics;
}
