import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { userFolders } from '../config/places.ts';
import { stopDaemon } from '../daemon/lifecycle.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Scratch {
  readonly root: string;
  /** With these, Reins finds none of the user's state or settings. */
  readonly variables: { readonly XDG_STATE_HOME: string; readonly XDG_CONFIG_HOME: string };
  /** The work should end soon. This process then ends by the signal that it got. */
  readonly interrupted: AbortSignal;
}

/** Lends `work` a folder with a state folder in it. Neither that nor its daemon is left behind, even after Ctrl-C. */
export async function inScratch<Result>(purpose: string, work: (scratch: Scratch) => Promise<Result>): Promise<Result> {
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals) => interruption.abort(signal);
  const root = realpathSync(mkdtempSync(join(tmpdir(), `reins-${purpose}-`)));
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  const variables = { XDG_STATE_HOME: join(root, 'state'), XDG_CONFIG_HOME: join(root, 'home/.config') };
  try {
    return await work({ root, variables, interrupted: interruption.signal });
  } finally {
    await stopDaemon(userFolders(variables).state);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    for (const signal of ENDING_SIGNALS) process.off(signal, interrupt);
    if (interruption.signal.aborted) process.kill(process.pid, interruption.signal.reason);
  }
}
