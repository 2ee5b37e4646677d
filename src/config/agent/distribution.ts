import { error, hasErrors, Refusal } from '../../diagnostics/diagnostic.ts';
import { type EnvLookUp, readHcl } from '../hcl/reading.ts';
import { Section } from '../hcl/section.ts';
import { statOf } from '../paths.ts';
import { readSource } from '../source.ts';
import { lockFileOf, userConfigFile } from './locations.ts';
import { readLockFile } from './lock-file.ts';
import type { Distribution } from './model.ts';
import { readUserConfig } from './user-config.ts';

/**
 * The lock file of an agent.hcl and the user's config.hcl. Neither need exist. `unset` is `error` for a caller that
 * will use the mirrors, whose tokens must then be there. Throws a Refusal.
 */
export function readDistribution(agentFile: string, lookUp: EnvLookUp): Distribution {
  const { env } = lookUp;
  const lockFile = lockFileOf(agentFile);
  const { devOverrides = new Map(), mirrors = [] } =
    readIfPresent(userConfigFile(env), (root) => readUserConfig(root, lookUp)) ?? {};
  return { lockFile, locked: readIfPresent(lockFile, readLockFile) ?? new Map(), devOverrides, mirrors, env };
}

function readIfPresent<Result>(file: string, read: (root: Section) => Result): Result | undefined {
  const stats = statOf(file);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Refusal(error('not_a_file', 'This is not a regular file.', { file }));
  const { reading, body } = readHcl(readSource(file), file);
  const result = body && read(Section.root(body, reading));
  const diagnostics = reading.diagnostics();
  if (hasErrors(diagnostics)) throw new Refusal(...diagnostics);
  return result;
}
