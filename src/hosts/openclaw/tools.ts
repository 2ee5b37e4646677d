import { fileURLToPath } from 'node:url';
import type { FileAccess } from '../../engine/call.ts';
import { asObject, asText, type Json, type JsonObject } from '../../engine/json.ts';
import { filesOfPatch } from '../patch.ts';
import { attachingTool, fileTool, type KnownTool, shellTool, ToolTable } from '../tools.ts';

/** OpenClaw drops this slip of some models from the end of a command or a path. */
const repaired = (text: Json | undefined) => asText(text)?.replace(/<\/arg_value>>+$/, '');

function pathOfUrl(path: string): string {
  try {
    return path.startsWith('file://') ? fileURLToPath(path) : path;
  } catch {
    return path;
  }
}

/** OpenClaw also takes a path as a `file:` URL, or after an `@` unless a file has that very name. */
function readings(file: FileAccess): FileAccess[] {
  const written = repaired(file.path) ?? '';
  return [...new Set([written, written.replace(/^@/, '')])].map((path) => ({ ...file, path: pathOfUrl(path) }));
}

function withReadings(tool: KnownTool): KnownTool {
  return { ...tool, intent: (input) => ({ files: tool.intent(input).files?.flatMap(readings) }) };
}

function variablesOf({ env }: JsonObject) {
  const pairs = Object.entries(asObject(env)).map(([name, value]) => [name, String(value)]);
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** Text that is typed into a running program, which may be a shell. */
function typedText({ data, text, literal, keys, hex }: JsonObject): string | undefined {
  const bytes = Array.isArray(hex) ? Buffer.from(hex.map((byte) => Number.parseInt(String(byte), 16))).toString() : '';
  const named = (Array.isArray(keys) ? keys : []).map((key) =>
    String(key)
      .replace(/^(enter|return)$/i, '\n')
      .replace(/^space$/i, ' '),
  );
  return asText([data, text, literal, bytes, ...named].flatMap((part) => asText(part) ?? []).join(''));
}

const terminal: KnownTool = { portable: 'bash', intent: (input) => ({ command: typedText(input) }) };

const generator = withReadings(attachingTool('image', 'images', 'video', 'videos', 'audioRef', 'audioRefs'));

export const tools = new ToolTable({
  exec: {
    ...shellTool(),
    intent: (input) => ({
      command: repaired(input.command),
      workdir: repaired(input.workdir),
      env: variablesOf(input),
    }),
  },
  process: terminal,
  terminal,
  read: withReadings(fileTool('read', 'path')),
  write: withReadings(fileTool('write', 'path')),
  edit: withReadings(fileTool('edit', 'path')),
  apply_patch: withReadings({
    portable: 'file_write',
    intent: (input) => ({ files: filesOfPatch(asText(input.input) ?? '') }),
  }),
  message: withReadings(attachingTool('media', 'mediaUrl', 'mediaUrls', 'path', 'filePath', 'fileUrl', 'image', 'url')),
  view_image: withReadings(attachingTool('path', 'paths')),
  pdf: withReadings(attachingTool('pdf', 'pdfs')),
  image_generate: generator,
  music_generate: generator,
  video_generate: generator,
});
