import { createReadStream } from 'node:fs';

/** A longer line is passed over without being held. */
export const LONGEST_LINE_BYTES = 64 * 2 ** 20;

const NEWLINE = 0x0a;

/** The lines of a file, which may be packed. `onBytes` hears of each read. */
export function linesOf(file: string, onBytes: (count: number) => void): ReturnType<typeof splitLines> {
  return splitLines(chunksOf(file, onBytes));
}

/** A batch of lines at a time, with undefined for one that is too long. */
export async function* splitLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<(string | undefined)[]> {
  let parts: Uint8Array[] = [];
  let length = 0;
  const take = (part: Uint8Array) => {
    length += part.length;
    if (length > LONGEST_LINE_BYTES) parts = [];
    else parts.push(part);
  };
  const finish = () => {
    const line = length > LONGEST_LINE_BYTES ? undefined : Buffer.concat(parts, length).toString();
    [parts, length] = [[], 0];
    return line;
  };

  for await (const chunk of chunks) {
    const lines: (string | undefined)[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
      take(chunk.subarray(start, end));
      lines.push(finish());
    }
    take(chunk.subarray(start));
    yield lines;
  }
  if (length > 0) yield [finish()];
}

/** A few bytes of zstd can stand for a whole block, so it is unpacked in small steps. */
const PACKED_STEP_BYTES = 1024;

/** Codex packs its older transcripts with zstd. */
async function* chunksOf(file: string, onBytes: (count: number) => void): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const unpacker = file.endsWith('.zst')
    ? new (await import('fzstd')).Decompress((part) => ready.push(part))
    : undefined;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    onBytes(chunk.length);
    if (!unpacker) yield chunk;
    for (let at = 0; unpacker && at < chunk.length; at += PACKED_STEP_BYTES) {
      unpacker.push(chunk.subarray(at, at + PACKED_STEP_BYTES));
      yield* ready.splice(0);
    }
  }
  unpacker?.push(new Uint8Array(), true);
  yield* ready;
}
