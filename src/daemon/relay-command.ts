import { join } from 'node:path';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import type { LaunchRequest } from '../hosts/host.ts';
import { findProgram } from '../process/find-program.ts';
import { quoteForShell } from '../process/quote.ts';

const LAST_WORD =
  'Reins could not check this call. Run "reins doctor". If Reins has been removed, delete the hooks that name it from the settings of this agent.';

/** The commands for a host's hook settings. They hold no secret, since a host may show them to the model. */
export function relayCommands(folder: string, env: Environment): LaunchRequest['relay'] {
  const bash = findProgram('bash', { PATH: `/bin:/usr/bin:${env.PATH ?? ''}` }, '/');
  if (!bash)
    throw new Refusal(error('bash_missing', 'Hooks need bash, which is not on PATH.', { remedy: 'Install bash.' }));
  const relay = `${quoteForShell(bash)} -p ${quoteForShell(join(folder, 'relay'))}`;
  return { closed: `${relay} || { echo ${quoteForShell(LAST_WORD)} >&2; exit 2; }`, open: `${relay} || exit 1` };
}
