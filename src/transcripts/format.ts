import type { Environment } from '../engine/call.ts';
import type { Json, JsonObject } from '../engine/json.ts';
import type { Adapter } from '../engine/vocabulary.ts';

/** A tool call from a transcript, as the host's hook would have been given it. */
export interface RecordedCall {
  readonly adapter: Adapter;
  readonly sessionId: string | null;
  readonly callId: string | null;
  /** The same in every transcript that repeats this call, as a resumed or forked session does. */
  readonly identity: string;
  /** Milliseconds since 1970. */
  readonly time: number | undefined;
  /** Where the session started. Absolute. */
  readonly directory: string;
  /** Absolute. */
  readonly cwd: string;
  readonly tool: string;
  readonly input: Json;
}

/** Takes one file's records in order. Throws for a record that should describe a call and does not. */
export type RecordReader = (record: JsonObject) => RecordedCall[];

/** How one host writes its transcripts: JSON Lines, a file for each session or subagent. */
export interface TranscriptFormat {
  readonly adapter: Adapter;
  /** Where the host keeps them. */
  folders(env: Environment, home: string): string[];
  /** Whether only this host could have written the record. */
  recognizes(record: JsonObject): boolean;
  reader(): RecordReader;
}

export function timeOf(timestamp: Json | undefined): number | undefined {
  return (typeof timestamp === 'string' && Date.parse(timestamp)) || undefined;
}
