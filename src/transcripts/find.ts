import { listTranscripts } from './files.ts';
import { type PlacedCall, TranscriptReader } from './read.ts';

export interface WantedCall {
  readonly sessionId: string;
  readonly callId: string;
  /** When it was decided, in milliseconds since 1970. */
  readonly time: number;
}

/** A host may have written the call down this long before its hook was answered, as when a person was asked first. */
const WRITTEN_WITHIN_MS = 24 * 60 * 60_000;

/** Some models use a call id more than once in a session, so the one nearest in time is taken. */
export async function findCall(
  folders: readonly string[],
  wanted: WantedCall,
): Promise<PlacedCall | 'no_session' | 'no_call'> {
  const reader = new TranscriptReader();
  const distance = (call: PlacedCall) => Math.abs((call.time ?? 0) - wanted.time);
  let nearest: PlacedCall | undefined;
  let hasSession = false;
  for (const { path, changedAt } of listTranscripts(folders).files) {
    // A subagent's file may be named for the subagent alone.
    const isNamed = path.includes(wanted.sessionId);
    if (!isNamed && changedAt < wanted.time - WRITTEN_WITHIN_MS) continue;
    hasSession ||= isNamed;
    for await (const call of reader.callsIn(path)) {
      if (!isNamed && call.sessionId !== wanted.sessionId) break;
      hasSession = true;
      if (call.callId === wanted.callId && (!nearest || distance(call) < distance(nearest))) nearest = call;
    }
  }
  return nearest ?? (hasSession ? 'no_call' : 'no_session');
}
