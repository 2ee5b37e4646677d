import { accessSync, constants } from 'node:fs';
import { userConfigFile } from '../../config/agent/locations.ts';
import type { Distribution, LockedProvider, Provider, ResolvedProvider } from '../../config/agent/model.ts';
import { builtinOf } from '../../config/agent/sources.ts';
import { statOf } from '../../config/paths.ts';
import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import { cachedProgram, isIntact, THIS_PLATFORM } from './cache.ts';
import { satisfies } from './versions.ts';

/** What to start for a provider. It downloads nothing, and checks the program against the lock file every time. */
export async function resolveProvider(provider: Provider, distribution: Distribution): Promise<ResolvedProvider> {
  const { name, source } = provider;
  const override = distribution.devOverrides.get(name);
  if (override) {
    if (isProgram(override)) return { argv: [override] };
    const place = { file: userConfigFile(distribution.env), path: ['dev_overrides', name] };
    throw new Refusal(error('not_a_program', 'There is no file here that you may execute.', place));
  }
  const builtin = builtinOf(source);
  if (builtin) return { builtin };

  const refusal = (code: string, message: string) =>
    new Refusal(error(code, message, { ...placeOf(provider), remedy: 'Run `reins lock`.' }));
  const locked = distribution.locked.get(name);
  if (!locked) throw refusal('not_locked', 'This provider is not in the lock file.');
  if (!fits(locked, provider)) throw refusal('stale_lock', 'The lock file has another source or version for it.');
  const checksum = locked.checksums[THIS_PLATFORM];
  if (!checksum) throw refusal('missing_platform', `The lock file has no checksum for ${THIS_PLATFORM}.`);
  const program = cachedProgram(source, checksum, distribution.env);
  if (!statOf(program)) throw refusal('not_downloaded', 'This provider has not been downloaded to this machine.');
  if (!isIntact(program, checksum)) throw refusal('checksum_mismatch', 'The downloaded program has been changed.');
  return { argv: [program] };
}

export function fits(locked: LockedProvider, { source, version = '' }: Provider): boolean {
  return locked.source === source && satisfies(locked, version);
}

/** Of its entry in `required_providers`. */
export function placeOf({ name, body, range }: Provider): Pick<Diagnostic, 'file' | 'path' | 'range'> {
  return { file: body.file, path: ['required_providers', name], range };
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statOf(path)?.isFile() === true;
  } catch {
    return false;
  }
}
