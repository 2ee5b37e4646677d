import type { Message, Part } from './protocol.ts';

export const BYTES_PER_TOKEN = 4;

/** An estimate that is the same for every model. */
export const tokensIn = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

/** The start and the end of a text that is too long, with a line between them that says so. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  const gap = `[${text.length - 2 * half} characters are left out here]`;
  return `${text.slice(0, half)}\n${gap}\n${text.slice(text.length - half)}`.toWellFormed();
}

export const textOf = (parts: readonly Part[]) => parts.map((part) => (part.type === 'text' ? part.text : '')).join('');

export const callsIn = (message: Message | undefined) =>
  message?.role === 'assistant' ? message.parts.filter((part) => part.type === 'call') : [];

export const messageOf = (failure: unknown) => (failure instanceof Error ? failure.message : String(failure));

/** Prose for a terminal: without the characters that would move the cursor or start an escape sequence. */
export const printable = (text: string) => text.replace(/[^\P{Cc}\n\t]/gu, '');
