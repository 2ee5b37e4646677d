// Claude Code: projects/FOLDER/SESSION.jsonl, and SESSION/subagents/*.jsonl beside it.
import { join, resolve } from 'node:path';
import { asObject, asText } from '../engine/json.ts';
import { type RecordedCall, type TranscriptFormat, timeOf } from './format.ts';

export const claudeTranscripts: TranscriptFormat = {
  adapter: 'claude',
  folders: (env, home) => [resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects')],
  recognizes: (record) =>
    'sessionId' in record || 'leafUuid' in record || (record.type === 'assistant' && 'message' in record),
  reader() {
    let directory: string | undefined;
    return (record) => {
      const cwd = asText(record.cwd);
      directory ??= cwd;
      const { content } = asObject(record.message);
      if (record.type !== 'assistant' || !Array.isArray(content)) return [];
      return content
        .map(asObject)
        .filter(({ type }) => type === 'tool_use')
        .map(({ id, name, input }): RecordedCall => {
          const tool = asText(name);
          if (!tool || input === undefined) throw new Error('A tool_use block has a name and an input.');
          return {
            adapter: 'claude',
            sessionId: asText(record.sessionId) ?? null,
            callId: asText(id) ?? null,
            // A fork gives each record its own session id, and keeps the uuid.
            identity: JSON.stringify([record.uuid, id, input]),
            time: timeOf(record.timestamp),
            directory: resolve(directory ?? '.'),
            cwd: resolve(cwd ?? directory ?? '.'),
            tool,
            input,
          };
        });
    };
  },
};
