import type { LanguageModelV3StreamPart, LanguageModelV3Usage } from '@ai-sdk/provider';
import type { Json, JsonObject } from '../../../engine/json.ts';
import type { Part, Result, Usage } from '../../protocol.ts';
import { faultOf } from './faults.ts';

/** In characters. A local model with no output limit can write for ever. */
const LONGEST_REPLY = 8 << 20;

/** Gathers a streamed reply into one completion, and passes its text on as it comes. */
export async function readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  progress: (text: string) => void,
): Promise<Result<'complete'>> {
  const parts: Part[] = [];
  const open = new Map<string, { type: 'text' | 'reasoning'; text: string; meta?: JsonObject }>();
  let length = 0;
  for await (const event of stream) {
    if ('delta' in event) length += event.delta.length;
    if (length > LONGEST_REPLY) return { error: { kind: 'unknown', message: 'The reply is longer than 8 MiB.' } };
    const meta = 'providerMetadata' in event ? (event.providerMetadata as JsonObject | undefined) : undefined;
    switch (event.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = event.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${event.id}`;
        const part = open.get(key) ?? { type, text: '' };
        if (!open.has(key)) parts.push(part);
        open.set(key, part);
        if ('delta' in event) part.text += event.delta;
        if (meta) part.meta = meta;
        if (event.type === 'text-delta') progress(event.delta);
        if (event.type.endsWith('-end')) open.delete(key);
        break;
      }
      case 'tool-call':
        parts.push({ type: 'call', id: event.toolCallId, name: event.toolName, input: inputOf(event.input), meta });
        break;
      case 'error':
        return { error: faultOf(event.error) };
      case 'finish': {
        const { unified, raw } = event.finishReason;
        if (unified === 'content-filter') return { error: { kind: 'content_filtered', message: 'It was filtered.' } };
        if (unified === 'error') return { error: { kind: 'unknown', message: `It ended with ${raw ?? 'an error'}.` } };
        if (unified === 'other' && raw === undefined) break;
        const kept = parts.filter((part) => part.type !== 'text' || part.text !== '');
        return { parts: kept, truncated: unified === 'length', usage: usageOf(event.usage) };
      }
    }
  }
  return { error: { kind: 'overloaded', message: 'The reply broke off before its end.' } };
}

/** Text that is not JSON is passed on as it is, and the model is told so in the call's result. */
function inputOf(text: string): Json {
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    return text;
  }
}

function usageOf({ inputTokens: input, outputTokens: output }: LanguageModelV3Usage): Usage | undefined {
  if (input.total === undefined || output.total === undefined) return undefined;
  return {
    input_tokens: input.total,
    output_tokens: output.total,
    cache_read_tokens: input.cacheRead,
    cache_write_tokens: input.cacheWrite,
  };
}
