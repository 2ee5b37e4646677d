// V8's bytecode for the built chunks, kept between runs, since compiling them takes longer than most verbs do.
// Node's own compile cache needs Node 22, and reads from any folder that it is given. No fault here fails a command.

import { accessSync, constants, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { flawOf } from '../../daemon/place.ts';
import { attempt } from '../../process/attempt.ts';
import { writePrivately } from '../../process/files.ts';
import { CODE_CACHE, packageFile } from '../../process/installation.ts';

/** An entry is the CRC-32 of the rest, then V8's data. V8 itself does not notice damage. */
const CHECKSUM_BYTES = 4;
/** V8 compiles a function when it first runs, so an entry is renewed now and then to take in more of them. */
const RENEWAL_CHANCE = 1 / 32;
/** Then an entry is removed. One that is still needed is made again. */
const KEPT_MS = 30 * 24 * 60 * 60_000;

/** V8's data fits only the same build of V8 with the same flags. */
const RUNTIME = crc32(JSON.stringify([process.execPath, process.version, process.execArgv, process.env.NODE_OPTIONS]));

/**
 * Bytecode is code, so it lies where only this user can write and the guard keeps agents out: in the installation if that
 * is the user's own, else in the state folder. Undefined if neither will do.
 */
export function codeCacheFolder(stateFolder: () => string): string | undefined {
  return attempt(() => {
    const installation = packageFile('');
    const isOwn = statSync(installation).uid === process.getuid?.();
    const isWritable = isOwn && attempt(() => accessSync(installation, constants.W_OK) ?? true);
    if (!isWritable && flawOf(stateFolder())) return undefined;
    const folder = isWritable ? CODE_CACHE : join(stateFolder(), 'code-cache');
    return flawOf(folder) ? undefined : folder;
  });
}

export class CodeCache {
  readonly #folder: string | undefined;
  /** Each with the size of the entry that it came from, or 0. */
  readonly #compiled: { readonly entry: string; readonly script: Script; readonly size: number }[] = [];

  constructor(folder: string | undefined) {
    this.#folder = folder;
  }

  /** The script gives a function, which runs the chunk. */
  compile(filename: string, chunk: Buffer): Script {
    const source = `(function(module,exports,require,__filename){${chunk}\n})`;
    if (!this.#folder) return new Script(source, { filename });
    const entry = join(this.#folder, `${basename(filename)}.${crc32(chunk, RUNTIME).toString(16)}`);
    const cachedData = attempt(() => {
      const bytes = readFileSync(entry);
      const data = bytes.subarray(CHECKSUM_BYTES);
      return bytes.readUInt32BE() === crc32(data) ? data : undefined;
    });
    const script = new Script(source, { filename, cachedData });
    this.#compiled.push({ entry, script, size: script.cachedDataRejected ? 0 : (cachedData?.length ?? 0) });
    return script;
  }

  /** For the end of a run, when the functions that it needed have been compiled. It makes no state folder. */
  save(): void {
    const folder = this.#folder;
    const renews = Math.random() < RENEWAL_CHANCE;
    const due = this.#compiled.filter(({ size }) => renews || size === 0);
    if (!folder || due.length === 0) return;
    attempt(() => mkdirSync(folder, 0o700));
    attempt(() => {
      if (flawOf(folder)) return;
      for (const name of readdirSync(folder)) {
        const file = join(folder, name);
        attempt(() => Date.now() - statSync(file).mtimeMs > KEPT_MS && rmSync(file));
      }
      for (const { entry, script, size } of due) {
        const data = script.createCachedData();
        const checksum = Buffer.alloc(CHECKSUM_BYTES);
        checksum.writeUInt32BE(crc32(data));
        if (data.length > size) writePrivately(entry, Buffer.concat([checksum, data]));
      }
    });
  }
}
