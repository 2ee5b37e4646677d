import { join } from 'node:path';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import type { Adapter } from '../engine/vocabulary.ts';
import type { LaunchRequest } from '../hosts/host.ts';
import { findProgram } from '../process/find-program.ts';
import { quoteForShell } from '../process/quote.ts';

const FILES_GONE =
  'The files of these Reins hooks are gone. Set them up again, or delete the hooks that name "reins" from the settings of this agent.';

/**
 * Runs the relay in the shell's own place, which saves a process, or else says `lastWord`. Both paths are shell words.
 * With the two variables set, bash loads no locale and looks up no user.
 */
function commandsFor(bash: string, relay: string, lastWord: string, tests: string): LaunchRequest['relay'] {
  const command = (status: number) =>
    `${tests} && LC_ALL=C SHELL=$SHELL exec ${bash} -p ${relay} ${status} "$LC_ALL"; echo ${quoteForShell(lastWord)} >&2; exit ${status}`;
  return { closed: command(2), open: command(1) };
}

/** The commands for a host's hook settings. They hold no secret, since a host may show them to the model. */
export function relayCommands(folder: string, env: Environment): LaunchRequest['relay'] {
  const bash = findProgram('bash', { PATH: `/bin:/usr/bin:${env.PATH ?? ''}` }, '/');
  if (!bash)
    throw new Refusal(error('bash_missing', 'Hooks need bash, which is not on PATH.', { remedy: 'Install bash.' }));
  const [shell, relay] = [quoteForShell(bash), quoteForShell(join(folder, 'relay'))];
  return commandsFor(shell, relay, FILES_GONE, `[ -x ${shell} ] && [ -s ${relay} ]`);
}

/** The same for a team to commit: they name nothing of this machine, and tell a teammate without Reins how to get it. */
export function portableRelayCommands(adapter: Adapter): LaunchRequest['relay'] {
  const relay = `"\${XDG_STATE_HOME:-$HOME/.local/state}/reins/doors/${adapter}-printed/relay"`;
  const setUp = `{ [ -s ${relay} ] || reins prepare-hooks ${adapter} >/dev/null 2>&1 </dev/null; }`;
  const lastWord =
    'This project uses Reins to guard what agents do, and it is not installed here. Clone the Reins repository and run "npm install --global ." in it.';
  return commandsFor('bash', relay, lastWord, `${setUp} && command -v bash >/dev/null`);
}
