import { createReadStream } from 'node:fs';
import { splitLines } from '../process/lines.ts';

/** The lines of a file, which may be packed. `onBytes` hears of each read. */
export function linesOf(file: string, onBytes: (count: number) => void): ReturnType<typeof splitLines> {
  return splitLines(chunksOf(file, onBytes));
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
