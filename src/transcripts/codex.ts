// Codex: sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl. A record wraps an item in `payload`; the earliest files hold bare items.
import { join, resolve } from 'node:path';
import { asObject, asText, type JsonObject } from '../engine/json.ts';
import { hookCallOf, nestedCallOf } from './codex-calls.ts';
import { type TranscriptFormat, timeOf } from './format.ts';

const RECORD_TYPES = ['session_meta', 'turn_context', 'response_item', 'event_msg'];

const isBareHeader = (record: JsonObject) => 'id' in record && 'instructions' in record && !('type' in record);

/** The earliest files give the directory only in what the model was told. */
function directoryToldIn({ type, role, content }: JsonObject): string | undefined {
  if (type !== 'message' || role !== 'user' || !Array.isArray(content)) return undefined;
  const text = asText(asObject(content[0]).text);
  if (!text?.startsWith('<environment_context>')) return undefined;
  return /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(text)?.[1];
}

export const codexTranscripts: TranscriptFormat = {
  adapter: 'codex',
  folders: (env, home) =>
    ['sessions', 'archived_sessions'].map((name) => resolve(env.CODEX_HOME || join(home, '.codex'), name)),
  recognizes: (record) =>
    (RECORD_TYPES.includes(asText(record.type) ?? '') && 'payload' in record) || isBareHeader(record),
  reader() {
    let sessionId: string | undefined;
    let directory: string | undefined;
    let turnDirectory: string | undefined;
    let time: number | undefined;
    return (record) => {
      const item = asObject(record.payload ?? record);
      time = timeOf(record.timestamp) ?? time;
      // A fork's own header comes first, and then its parent's. A subagent's names the session that its hooks report.
      if (record.type === 'session_meta' || isBareHeader(record)) sessionId ??= asText(item.session_id ?? item.id);
      if (record.type === 'session_meta' || record.type === 'turn_context')
        turnDirectory = asText(item.cwd) ?? turnDirectory;
      turnDirectory ??= directoryToldIn(item);
      directory ??= turnDirectory;

      const found = record.type === 'event_msg' ? nestedCallOf(asObject(item.item)) : hookCallOf(item);
      if (!found) return [];
      const { callId, tool, input, workdir } = found;
      const cwd = resolve(turnDirectory ?? '.', workdir ?? '.');
      return [
        {
          adapter: 'codex',
          sessionId: sessionId ?? null,
          callId: callId ?? null,
          // A copy has new timestamps.
          identity: JSON.stringify([item.id, callId, input, cwd]),
          time,
          directory: resolve(directory ?? '.'),
          cwd,
          tool,
          input,
        },
      ];
    };
  },
};
