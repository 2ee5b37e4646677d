import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Environment } from '../../engine/call.ts';
import type { Argv } from '../../engine/plan.ts';
import { endTree, signalAll, treeOf } from '../../process/tree.ts';

export interface Exit {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface AgentProcess {
  readonly pid: number;
  readonly exited: Promise<Exit>;
  /** Asks the agent to end, and makes it if it will not. */
  end(): void;
}

const FORWARDED = ['SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;
/** A terminal sends these to the agent as well as to the launcher, and the agent must not get them twice. */
const FROM_KEYBOARD = ['SIGINT', 'SIGQUIT'] as const;
const END_MS = 2000;
/**
 * The main screen, by way of the other so that the cursor stays if it was there already; no reports of the mouse, the
 * focus or a paste; plain keys; a cursor that shows; no colour.
 */
const USUAL_MODES = ['?1049h', '?1049l', '?1000;1002;1003;1004;1006;2004l', '<u', '>4m', '?25h', '0m'];

/** Starts the agent on this process's own terminal and streams, and passes signals on to it. */
export async function startAgent([program, ...args]: Argv, env: Environment): Promise<AgentProcess> {
  const hasTerminal = isatty(0) || isatty(2);
  // A wrapper that dies of a signal, and does not pass it on, would leave the agent itself running.
  const forward = (signal: NodeJS.Signals) => {
    const below = child.pid === undefined ? [] : treeOf(child.pid).slice(1);
    child.prependOnceListener('exit', (_status, cause) => cause === signal && signalAll(below, signal));
    child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  for (const signal of FROM_KEYBOARD) process.on(signal, () => hasTerminal || forward(signal));
  // Only now, since a signal that came before its handler would end the launcher and leave the agent.
  const child = spawn(program, args, { env, stdio: 'inherit' });
  const exited = new Promise<Exit>((resolve) => child.on('exit', (status, signal) => resolve({ status, signal })));
  await once(child, 'spawn');
  const pid = child.pid as number;
  let ending: Promise<void> | undefined;
  return {
    pid,
    exited: exited.finally(() => ending),
    end() {
      // The program may be a wrapper that passes no signal on to the agent itself.
      if (child.exitCode === null && child.signalCode === null)
        ending ??= endTree(pid, END_MS)
          .then(() => exited)
          .then(restoreTerminal);
    },
  };
}

/** An agent that was ended may not have undone its modes. Node itself puts the line settings back as it exits. */
function restoreTerminal(): void {
  if (isatty(1) && process.env.TERM !== 'dumb') writeSync(1, USUAL_MODES.map((mode) => `\x1b[${mode}`).join(''));
}

/** Ends this process as the agent ended, so that a shell sees the same status or signal. */
export function exitAs({ status, signal }: Exit): never {
  if (signal) {
    // Node keeps SIGUSR1 for its debugger, and it can only be reported by number.
    if (signal !== 'SIGUSR1') process.removeAllListeners(signal).kill(process.pid, signal);
    process.exit(128 + constants.signals[signal]);
  }
  process.exit(status ?? 1);
}
