import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readDistribution } from '../../config/agent/distribution.ts';
import { loadAgentFile } from '../../config/agent/load.ts';
import { AGENT_FILE } from '../../config/agent/locations.ts';
import { formatLockFile, isPlatform } from '../../config/agent/lock-file.ts';
import type { LockedProvider } from '../../config/agent/model.ts';
import { reviewAgentFile } from '../../config/agent/review.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { BUILTIN_SCHEMAS } from '../../kernel/builtins/schemas.ts';
import { lockProviders } from '../../kernel/distribution/lock.ts';
import { writePrivately } from '../../process/files.ts';
import type { JsonOption } from '../context.ts';

interface Options extends JsonOption {
  readonly upgrade?: boolean;
  readonly platform?: readonly string[];
}

/** It runs nothing that the file names, so it needs no trust. */
export async function lock({ upgrade = false, platform: platforms = [], json }: Options): Promise<number> {
  if (!platforms.every(isPlatform)) {
    throw new Refusal(error('invalid_platform', 'A platform is written OS_ARCH, such as linux_amd64 or darwin_arm64.'));
  }
  const file = resolve(AGENT_FILE);
  const setting = { directory: process.cwd(), env: process.env, builtinSchemas: BUILTIN_SCHEMAS };
  const { bytes, trust } = reviewAgentFile(file, setting);
  if (!trust.trusted && trust.faults.length > 0) throw new Refusal(...trust.faults);
  const { agent, diagnostics } = loadAgentFile(bytes, { ...setting, file, needs: 'none' });
  if (!agent) throw new Refusal(...diagnostics);

  const distribution = readDistribution(file, { env: process.env, unset: 'error' });
  const locked = await lockProviders(agent, distribution, { upgrade, platforms, notify: console.error });
  const text = formatLockFile(locked);
  const changed = text !== formatLockFile(distribution.locked);
  if (changed) {
    // The new pins follow from constraints that were trusted, so they are too, if nothing else has changed meanwhile.
    const before = reviewAgentFile(file, setting);
    const staysTrusted = trust.trusted && before.trust.trusted && isDeepStrictEqual(before.bytes, bytes);
    mkdirSync(dirname(distribution.lockFile), { recursive: true });
    writePrivately(distribution.lockFile, text, 0o644);
    const after = reviewAgentFile(file, setting);
    if (staysTrusted && !after.trust.trusted && isDeepStrictEqual(after.bytes, bytes)) after.trust.approve();
  }

  const providers = Array.from(locked, ([name, entry]) => summary(name, entry));
  const overridden = [...agent.providers.keys()].filter((name) => distribution.devOverrides.has(name));
  if (json) {
    console.log(JSON.stringify({ ok: true, diagnostics: [], changed, providers, overridden }));
    return 0;
  }
  const lines = [
    ...providers.map(
      ({ name, source, version, platforms: pinned }) => `${name}: ${source} ${version} (${pinned.join(', ')})`,
    ),
    ...overridden.map((name) => `${name}: skipped, as dev_overrides names a program for it`),
    changed
      ? `Wrote ${distribution.lockFile}`
      : locked.size
        ? 'The lock file is up to date.'
        : 'There is nothing to lock.',
  ];
  console.log(lines.map(visible).join('\n'));
  return 0;
}

function summary(name: string, { source, version, checksums }: LockedProvider) {
  return { name, source, version, platforms: Object.keys(checksums).sort() };
}
