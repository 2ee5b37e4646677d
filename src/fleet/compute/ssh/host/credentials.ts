// The file in which a host's operator keeps the model keys. No value of it leaves the host.
import { readFileSync, statSync } from 'node:fs';
import { parse } from 'dotenv';
import type { Environment } from '../../../../engine/call.ts';
import { ComputeFailure } from '../../driver.ts';

export function readCredentials(file: string, modelKeyVariable: string): Environment {
  let variables: Environment = {};
  let mode = 0;
  try {
    mode = statSync(file).mode;
    variables = parse(readFileSync(file));
  } catch {
    // Missing and unreadable have the same remedy.
  }
  if (mode & 0o077) {
    throw new ComputeFailure('MODEL_KEY_EXPOSED', `Others on the host can read ${file}. Run \`chmod 600\` on it.`);
  }
  if (variables[modelKeyVariable] === undefined) {
    const message = `Put ${modelKeyVariable}=… in ${file} on the host, owned by the Agents' account, with mode 600.`;
    throw new ComputeFailure('MODEL_KEY_MISSING', message);
  }
  return variables;
}
