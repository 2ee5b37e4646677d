import type { AgentFile, Distribution, LockedProvider, Provider } from '../../config/agent/model.ts';
import { builtinOf } from '../../config/agent/sources.ts';
import { type Diagnostic, Refusal } from '../../diagnostics/diagnostic.ts';
import { cachedProgram, isIntact, THIS_PLATFORM } from './cache.ts';
import { downloadProgram } from './download.ts';
import { listReleases } from './releases.ts';
import { fits, placeOf } from './resolve.ts';
import { failure } from './server.ts';
import { newestMatch } from './versions.ts';

export interface LockOptions {
  /** Without it, a locked version stays for as long as its constraint allows. */
  readonly upgrade: boolean;
  /** Besides this machine's and those already locked. */
  readonly platforms: readonly string[];
  notify(line: string): void;
}

/** What the lock file should hold, with this machine's programs downloaded. Throws one Refusal for all that failed. */
export async function lockProviders(agent: AgentFile, distribution: Distribution, options: LockOptions) {
  const locked = new Map<string, LockedProvider>();
  const faults: Diagnostic[] = [];
  // One at a time: forges punish concurrent requests.
  for (const provider of agent.providers.values()) {
    if (builtinOf(provider.source)) continue;
    try {
      // An override is one person's, so what others need of the lock file is left as it is.
      const entry = distribution.devOverrides.has(provider.name)
        ? distribution.locked.get(provider.name)
        : await lockProvider(provider, distribution, options);
      if (entry) locked.set(provider.name, entry);
    } catch (cause) {
      if (!(cause instanceof Refusal)) throw cause;
      faults.push(...cause.diagnostics.map((fault) => ({ ...fault, ...placeOf(provider) })));
    }
  }
  if (faults.length > 0) throw new Refusal(...faults);
  return locked;
}

async function lockProvider(
  provider: Provider,
  distribution: Distribution,
  options: LockOptions,
): Promise<LockedProvider> {
  const { name, source, version: constraint = '' } = provider;
  const { env } = distribution;
  const entry = distribution.locked.get(name);
  const before = entry?.source === source ? entry : undefined;
  const platforms = [...new Set([THIS_PLATFORM, ...options.platforms, ...Object.keys(before?.checksums ?? {})])];
  const isDone = (platform: string, checksum: string | undefined) =>
    checksum !== undefined && (platform !== THIS_PLATFORM || isIntact(cachedProgram(source, checksum, env), checksum));

  const kept = before && !options.upgrade && fits(before, provider) ? before : undefined;
  if (kept && platforms.every((platform) => isDone(platform, kept.checksums[platform]))) return kept;

  const { server, releases } = await listReleases(source, distribution, options.notify);
  const release = newestMatch(releases, kept?.version ?? constraint);
  if (!release && kept) {
    throw failure('no_release', `The locked release ${kept.version} is gone.`, 'Run `reins lock --upgrade`.');
  }
  if (!release) {
    const newest = newestMatch(releases, '>= 0');
    const hint = newest ? `The newest is ${newest.version}.` : 'It has no stable release with a tag like v1.2.3.';
    throw failure('no_release', `No release meets the version constraint. ${hint}`);
  }
  const resolvedAt = new Date().toISOString().replace(/\.\d+/, '');
  const base: LockedProvider =
    before?.version === release.version ? before : { source, version: release.version, resolvedAt, checksums: {} };
  const checksums = { ...base.checksums };
  for (const platform of platforms) {
    const pinned = checksums[platform];
    if (isDone(platform, pinned)) continue;
    checksums[platform] = await downloadProgram({ source, server, release, platform, pinned, env });
  }
  return { ...base, checksums };
}
