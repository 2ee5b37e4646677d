import { dirname, join } from 'node:path';
import { userFolders, type Variables } from '../places.ts';

export const AGENT_FILE = 'agent.hcl';
/** From the folder of the agent.hcl. */
export const LOCK_FILE = '.agent/agent.lock.hcl';

export const lockFileOf = (agentFile: string) => join(dirname(agentFile), LOCK_FILE);

/** It lies where the format puts it, beside Reins's own folder. */
export function userConfigFile(env: Variables): string {
  return join(dirname(userFolders(env).config), 'agent', 'config.hcl');
}
