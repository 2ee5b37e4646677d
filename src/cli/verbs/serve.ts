import { closeSync, writeSync } from 'node:fs';
import { REPORT_DESCRIPTOR } from '../../daemon/lifecycle.ts';
import type { DaemonPlace } from '../../daemon/place.ts';
import { serve } from '../../daemon/serve.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { asRefusal } from '../../process/files.ts';

/** What a command runs in order to start the daemon in the background. */
export async function serveDetached(settings: string): Promise<number> {
  const { place, idleMs } = JSON.parse(settings) as { place: DaemonPlace; idleMs: number };
  const tell = (faults: readonly Diagnostic[]) => {
    try {
      writeSync(REPORT_DESCRIPTOR, JSON.stringify(faults));
      closeSync(REPORT_DESCRIPTOR);
    } catch {
      // The command that asked has gone, and others may still need the daemon.
    }
  };
  try {
    return await runHere(place, idleMs, () => tell([]));
  } catch (failure) {
    const refusal = asRefusal(failure);
    if (!refusal) throw failure;
    tell(refusal.diagnostics);
    return 1;
  }
}

export async function runHere(place: DaemonPlace, idleMs: number, onReady: () => void): Promise<never> {
  await serve(place, { idleMs, onReady });
  // Launchers and plugins keep their connections open.
  process.exit(0);
}
