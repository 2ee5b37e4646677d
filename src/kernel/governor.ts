// The kernel as a host: it tells the daemon of each event, and does as the AW policy says.
import { readDoor } from '../daemon/door.ts';
import { overRelay } from '../daemon/relay-client.ts';
import { NO_OBJECTION, type Outcome } from '../engine/decision.ts';
import type { JsonObject } from '../engine/json.ts';
import { createAsk } from '../hosts/plugin-client.ts';
import type { KernelEvent } from '../hosts/reins/payload.ts';

const UNREACHABLE = 'Reins cannot be reached. Ask the user to run `reins doctor`, or to start the agent again.';

/** Never rejects: with no answer, a call is blocked and a result is withheld. */
export type Governor = (event: KernelEvent, sessionId: string, details?: JsonObject) => Promise<Outcome>;

/** `door` is the launch's folder. As on any host, requests to the model are reported only if the policy watches them. */
export function governedAt(door: string): Governor {
  const ask = createAsk(door, overRelay());
  const observesModel = readDoor(door).launch?.observesModel;
  return async (event, session_id, details) => {
    if (event === 'model.before_request' && !observesModel) return NO_OBJECTION;
    return ask({ ...details, event, session_id }).catch(() => ({
      verdict: event === 'tool.after' ? 'withheld' : 'blocked',
      reason: UNREACHABLE,
    }));
  };
}
