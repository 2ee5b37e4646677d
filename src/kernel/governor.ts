// The kernel as a host: it tells the daemon of each event, and does as the AW policy says.
import type { Outcome } from '../engine/decision.ts';
import type { JsonObject } from '../engine/json.ts';
import type { Ask } from '../hosts/plugin-client.ts';
import type { KernelEvent } from '../hosts/reins/payload.ts';

const UNREACHABLE = 'Reins cannot be reached. Ask the user to run `reins doctor`, or to start the agent again.';

/** Never rejects: with no answer, a call is blocked and a result is withheld. */
export type Governor = (event: KernelEvent, sessionId: string, details?: JsonObject) => Promise<Outcome>;

export function governedBy(ask: Ask): Governor {
  return (event, session_id, details) =>
    ask({ ...details, event, session_id }).catch(() => ({
      verdict: event === 'tool.after' ? 'withheld' : 'blocked',
      reason: UNREACHABLE,
    }));
}
