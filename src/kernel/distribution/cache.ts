import { basename, join } from 'node:path';
import { userFolders, type Variables } from '../../config/places.ts';
import { fingerprint } from '../../config/trust/scripts.ts';

const GO_NAMES: Readonly<Record<string, string>> = { x64: 'amd64', ia32: '386', ppc64: 'ppc64le' };

/** This machine, as releases name it. */
export const THIS_PLATFORM = `${process.platform}_${GO_NAMES[process.arch] ?? process.arch}`;

export const cacheFolder = (env: Variables) => join(userFolders(env).cache, 'providers');

/** Programs are kept by checksum, so no project's download can replace another's. */
export function cachedProgram(source: string, checksum: string, env: Variables): string {
  return join(cacheFolder(env), checksum.replace(':', '-'), basename(source));
}

export const isIntact = (program: string, checksum: string) => `sha256:${fingerprint(program)}` === checksum;
