import type { Path } from '../../diagnostics/diagnostic.ts';
import type { ToolCall, ToolResult } from '../../engine/call.ts';
import { asObject, isObject, type Json } from '../../engine/json.ts';
import { ProviderFailure } from '../../engine/provider.ts';
import { mapStrings } from '../strings.ts';
import type { ResultProjection } from './messages.ts';

/** A result as the one text that a provider sees, and the way back. */
export interface Projected {
  readonly projection: ResultProjection;
  /** The whole result, with `text` in the place of the projected one. */
  replace(text: string): Json;
}

const ORIGINS = { bash: 'command_output', file_read: 'file_content', file_write: 'api_response' } as const;

/** Fields that say what a result is. They stay, even if the text happens to be the same word. */
const LABELS = new Set(['type', 'status', 'role', 'kind', 'name', 'mimeType', 'exitReason']);
/** Fields in which hosts keep a second copy of the text, or of a part of it. */
const COPIES = new Set(['aggregated', 'tail', 'preview', 'output', 'returnDisplay', 'text', 'content', 'error']);
/** A shorter text may stand inside another string by chance. */
const LEAST_QUOTED_LENGTH = 16;

export function project(tool: ToolCall | undefined): Projected {
  const texts = tool?.result && textsOf(tool.result);
  if (!tool?.result || !texts) {
    throw new ProviderFailure('unprojectable_result', 'cannot be sent this result, which is not a single text');
  }
  const projection: ResultProjection = {
    text: texts.text,
    status: tool.result.status,
    content_origin: tool.portableName ? ORIGINS[tool.portableName] : 'api_response',
    command: tool.intent.command || undefined,
  };
  return { projection, replace: texts.replace };
}

function textsOf({ value, textPaths, rendered }: ToolResult) {
  const found = (textPaths ?? usualPaths(value)).flatMap((path) => {
    const text = valueAt(value, path);
    return typeof text === 'string' ? [{ path, text }] : [];
  });
  if (found.length === 0)
    return rendered === undefined ? undefined : { text: rendered, replace: (text: string) => text };

  const originals = found.map(({ text }) => text).filter((text) => text !== '');
  const joined = originals.join('\n');
  const replace = (text: string): Json => {
    const withoutCopies = replaceCopies(value, [joined, ...originals], text);
    return found.reduce((changed, { path }, at) => withValueAt(changed, path, at === 0 ? text : ''), withoutCopies);
  };
  return { text: joined, replace };
}

function usualPaths(value: Json): Path[] {
  if (!isObject(value)) return soleText(value, []);
  if (value.isImage === true) return [];
  if (typeof value.stdout === 'string') return [['stdout'], ['stderr']];
  if (isObject(value.file)) return [['file', 'content']];
  const field = ['content', 'llmContent', 'output', 'error'].find((name) => value[name] != null);
  return field ? soleText(value[field], [field]) : [];
}

/** A string, or a list of just one text block. */
function soleText(value: Json | undefined, path: Path): Path[] {
  if (!Array.isArray(value)) return [path];
  const { type = 'text' } = asObject(value[0]);
  return value.length === 1 && type === 'text' ? [[...path, 0, 'text']] : [];
}

function replaceCopies(value: Json, texts: readonly string[], replacement: string): Json {
  const originals = [...new Set(texts.map((text) => text.trim()))].filter((text) => text !== '');
  return mapStrings(value, {
    text(text, field) {
      const trimmed = text.trim();
      if (trimmed === '' || (field && LABELS.has(field.key))) return text;
      const isCopy = field && COPIES.has(field.key);
      if (originals.some((original) => original === trimmed || (isCopy && original.includes(trimmed)))) {
        return replacement;
      }
      const quoted = originals.find((original) => original.length >= LEAST_QUOTED_LENGTH && text.includes(original));
      return quoted ? text.split(quoted).join(replacement) : text;
    },
  });
}

function valueAt(root: Json, path: Path): unknown {
  return path.reduce<unknown>((value, part) => Object(value)[part], root);
}

function withValueAt(value: Json | undefined, [part, ...rest]: Path, text: string): Json {
  if (part === undefined) return text;
  if (Array.isArray(value)) return value.with(Number(part), withValueAt(value[Number(part)], rest, text));
  const object = asObject(value);
  return { ...object, [part]: withValueAt(object[part], rest, text) };
}
