import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Variables } from '../../config/places.ts';
import { fingerprint } from '../../config/trust/scripts.ts';
import { cachedProgram, cacheFolder, THIS_PLATFORM } from './cache.ts';
import type { Release } from './releases.ts';
import { failure, type Server } from './server.ts';
import { unpackProgram } from './unpack.ts';

const MOST_ARCHIVE_BYTES = 512 << 20;
const BYTES = 'application/octet-stream';
/** As GoReleaser and HashiCorp name it. */
const CHECKSUM_FILE = /(^|[_.-])(checksums\.txt|SHA256SUMS(\.txt)?)$/i;

export interface Download {
  readonly source: string;
  readonly server: Server;
  readonly release: Release;
  readonly platform: string;
  /** What the lock file already says. */
  readonly pinned?: string;
  readonly env: Variables;
}

/**
 * Gives the checksum of a release's program, and keeps the program if it is for this machine. The archive is opened
 * only once it matches the release's own checksum, and nothing in it is run. Throws a Refusal.
 */
export async function downloadProgram({ source, server, release, platform, pinned, env }: Download): Promise<string> {
  const name = basename(source);
  const archiveName = `${name}_${release.version}_${platform}.tar.gz`;
  const address = release.assets.get(archiveName);
  if (!address) throw failure('missing_asset', `Release ${release.version} has no file ${archiveName}.`);
  const published = await publishedDigest(server, release, archiveName);
  mkdirSync(cacheFolder(env), { recursive: true, mode: 0o700 });
  const scratch = mkdtempSync(join(cacheFolder(env), 'download-'));
  try {
    const [archive, program] = [join(scratch, 'archive'), join(scratch, 'program')];
    await server.download(address, BYTES, MOST_ARCHIVE_BYTES, (chunk) => appendFileSync(archive, chunk));
    if (fingerprint(archive) !== published) {
      throw failure('checksum_mismatch', `${archiveName} does not match the checksum that its release publishes.`);
    }
    await unpackProgram(archive, name, program);
    const checksum = `sha256:${fingerprint(program)}`;
    if (pinned !== undefined && checksum !== pinned) {
      const remedy = "Find out why. To accept the new program, delete the provider's block from the lock file.";
      throw failure('checksum_mismatch', `Release ${release.version} has changed since it was locked.`, remedy);
    }
    if (platform === THIS_PLATFORM) {
      const kept = cachedProgram(source, checksum, env);
      mkdirSync(dirname(kept), { recursive: true });
      renameSync(program, kept);
    }
    return checksum;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** A release may have a checksum file for each platform, or for each archive. */
async function publishedDigest(server: Server, { version, assets }: Release, archiveName: string): Promise<string> {
  const lists = [...assets].filter(([file]) => CHECKSUM_FILE.test(file) || file === `${archiveName}.sha256`);
  if (lists.length === 0) throw failure('missing_checksum', `Release ${version} has no checksums.txt or SHA256SUMS.`);
  for (const [list, address] of lists) {
    const { text } = await server.text(address, BYTES);
    for (const line of text.split('\n')) {
      const [, digest, file] = /^([\da-f]{64})(?:[ \t]+\*?(?:\.\/)?(\S+))?$/i.exec(line.trim()) ?? [];
      if (digest && (file ?? list.replace(/\.sha256$/, '')) === archiveName) return digest.toLowerCase();
    }
  }
  throw failure('missing_checksum', `No checksum file of release ${version} lists ${archiveName}.`);
}
