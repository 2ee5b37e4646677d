import { createHmac } from 'node:crypto';
import type { Span } from './span.ts';

const TAG_LENGTH = 10;

/**
 * What marks a mask as ours. It is one word of letters and digits, which no quoting or escaping changes,
 * and it says nothing about the secret.
 */
export function tagOf(maskKey: string): string {
  const digest = createHmac('sha256', maskKey).update('mask tag v1').digest();
  return digest.readBigUInt64BE().toString(36).padStart(TAG_LENGTH, '0').slice(-TAG_LENGTH);
}

function maskOf(kind: string, tag: string): string {
  return `[REDACTED:${kind}:${tag}]`;
}

/** `text` with a mask in the place of each span. Spans that overlap share one, and every line end stays. */
export function applyMasks(text: string, spans: Span[], tag: string): string {
  let masked = '';
  let done = 0;
  for (const { start, end, kind } of merged(spans)) {
    const secret = text.slice(start, end);
    const mask = maskOf(kind, tag);
    masked += text.slice(done, start) + (secret.includes('\n') ? secret.replace(/[^\r\n]+/g, () => mask) : mask);
    done = end;
  }
  return masked + text.slice(done);
}

/** Of two spans that start together, the one that was found first names the mask. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || span.start >= last.end) result.push(span);
    else if (span.end > last.end) result[result.length - 1] = { ...last, end: span.end };
  }
  return result;
}
