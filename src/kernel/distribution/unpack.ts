import { appendFileSync, createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import type { Refusal } from '../../diagnostics/diagnostic.ts';
import { failure } from './server.ts';

const MOST_UNPACKED_BYTES = 1 << 30;

/**
 * Copies the regular file called `name` out of a .tar.gz, from its top or from one folder down. Nothing else is
 * unpacked, and no path, link or mode in the archive is ever applied. Throws a Refusal.
 */
export async function unpackProgram(archive: string, name: string, target: string): Promise<void> {
  const invalid = (why: string) => failure('invalid_archive', `The release's archive ${why}.`);
  let fault: Refusal | undefined;
  let [found, size] = [0, 0];
  const pending: Buffer[] = [];
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      size += entry.size;
      if (size > MOST_UNPACKED_BYTES) fault ??= invalid('unpacks to more than 1 GiB');
      if (isProgram(entry, name) && ++found === 1) entry.on('data', (chunk) => pending.push(chunk));
      entry.resume();
    },
  });
  parser.on('error', () => {
    fault ??= invalid('is not a sound .tar.gz');
  });
  const flush = () => {
    if (fault) throw fault;
    appendFileSync(target, Buffer.concat(pending.splice(0)), { mode: 0o700 });
  };
  // The parser does all its work within each call.
  for await (const chunk of createReadStream(archive)) {
    parser.write(chunk);
    flush();
  }
  parser.end();
  flush();
  if (found !== 1) throw invalid(`must hold one regular file named ${name}, at its top or one folder down`);
}

function isProgram({ path, type }: ReadEntry, name: string): boolean {
  return type === 'File' && basename(path) === name && /^(\.\/)?((?!\.\.\/)[^/]+\/)?[^/]+$/.test(path);
}
