import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import { positionsIn } from '../diagnostics/position.ts';

export const MOST_BYTES = 4 * 1024 * 1024;

const CAUSES: Readonly<Record<string, readonly [code: string, message: string]>> = {
  ENOENT: ['file_missing', 'There is no such file.'],
  ENOTDIR: ['file_missing', 'There is no such file.'],
  EISDIR: ['not_a_file', 'This is a folder, not a file.'],
  EACCES: ['file_unreadable', 'You have no permission to read this file.'],
};

const tooLarge = (file?: string) => error('file_too_large', 'The file is larger than 4 MiB.', { file });

/** The bytes of a config file, which may be a pipe. Throws a Refusal, and never reads past the size limit. */
export function readSource(file: string): Uint8Array {
  const buffer = Buffer.allocUnsafe(MOST_BYTES + 1);
  let length = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    for (let count = 1; count > 0 && length < buffer.length; length += count) {
      count = readSync(descriptor, buffer, length, buffer.length - length, null);
    }
  } catch (failure) {
    const cause = (failure as NodeJS.ErrnoException).code ?? '';
    const [code, message] = CAUSES[cause] ?? ['file_unreadable', `The file cannot be read (${cause}).`];
    throw new Refusal(error(code, message, { file }));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (length > MOST_BYTES) throw new Refusal(tooLarge(file));
  return Buffer.from(buffer.subarray(0, length));
}

/** The text without its byte order mark, or why these bytes are not a config file's text. */
export function decodeSource(bytes: Uint8Array): string | Diagnostic {
  if (bytes.length > MOST_BYTES) return tooLarge();
  const text = new TextDecoder().decode(bytes);
  const remedy = 'Save it as UTF-8.';
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff) || first === 0 || second === 0) {
    const start = { line: 1, column: 1 };
    return error('not_utf8', 'The file is in UTF-16 or UTF-32, or is not text.', {
      remedy,
      range: { start, end: start },
    });
  }
  if (isUtf8(bytes)) return text;
  const start = positionsIn(text)(text.indexOf('\uFFFD'));
  return error('not_utf8', 'The file is not valid UTF-8.', { remedy, range: { start, end: start } });
}

/** In lowercase hex. */
export function sha256(content: Uint8Array | string): string {
  // Loaded on use: it costs 2 ms, and `validate` needs no digest.
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
}
