import { appendFileSync, createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import type { Refusal } from '../../diagnostics/diagnostic.ts';
import { failure } from './server.ts';

const MOST_UNPACKED_BYTES = 1 << 30;

const invalid = (why: string) => failure('invalid_archive', `The release's archive ${why}.`);
const unsound = () => invalid('is not a sound .tar.gz');
const tooLarge = () => invalid('unpacks to more than 1 GiB');

/**
 * Copies the regular file called `name` out of a .tar.gz, from its top or from one folder down. Nothing else is
 * unpacked, and no path, link or mode in the archive is ever applied. Throws a Refusal.
 */
export async function unpackProgram(archive: string, name: string, target: string): Promise<void> {
  let [found, size, isOver] = [0, 0, false];
  let fault: Refusal | undefined;
  const pending: Buffer[] = [];
  const parser = new Parser({
    strict: true,
    // It is given plain tar, so this refuses an archive that was compressed twice.
    maxDecompressionRatio: 0,
    onReadEntry(entry) {
      if (size + entry.size > MOST_UNPACKED_BYTES) fault ??= tooLarge();
      if (isProgram(entry, name) && ++found === 1) entry.on('data', (chunk) => pending.push(chunk));
      entry.resume();
    },
  });
  parser.on('error', () => {
    fault ??= unsound();
  });
  parser.on('eof', () => {
    isOver = true;
  });
  const unzipped = pipeline(createReadStream(archive), createGunzip({ chunkSize: 1 << 18 }), () => {});
  try {
    // The parser does all its work within each call. It would hoard whatever follows the end of the archive.
    for await (const chunk of unzipped) {
      parser.write(chunk);
      size += chunk.length;
      if (size > MOST_UNPACKED_BYTES) fault ??= tooLarge();
      if (fault) throw fault;
      appendFileSync(target, Buffer.concat(pending.splice(0)), { mode: 0o700 });
      if (isOver) break;
    }
  } catch (cause) {
    throw String(Object(cause).code).startsWith('Z_') ? unsound() : cause;
  }
  if (!isOver) throw unsound();
  if (found !== 1) throw invalid(`must hold one regular file named ${name}, at its top or one folder down`);
}

function isProgram({ path, type }: ReadEntry, name: string): boolean {
  return type === 'File' && basename(path) === name && /^(\.\/)?((?!\.\.\/)[^/]+\/)?[^/]+$/.test(path);
}
