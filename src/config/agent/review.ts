import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { statOf } from '../paths.ts';
import type { Launch } from '../trust/ledger.ts';
import { type Review, reviewFile } from '../trust/review.ts';
import { fingerprint } from '../trust/scripts.ts';
import { readDistribution } from './distribution.ts';
import { agentKind } from './kind.ts';
import type { LoadOptions } from './load.ts';
import { lockFileOf } from './locations.ts';
import type { Distribution } from './model.ts';

export interface AgentReview extends Review {
  /** As it was when it was judged. */
  readonly distribution: Distribution;
}

/**
 * Whether an agent.hcl may be used, with its lock file and the project's programs that it would run. Every one needs
 * trust: even with built-ins alone it can send a key to any address. Throws a Refusal if a file beside it is invalid.
 */
export function reviewAgentFile(file: string, options: Launch & Pick<LoadOptions, 'builtinSchemas'>): AgentReview {
  if (!statOf(file)) throw new Refusal(error('file_missing', 'There is no such file.', { file }));
  const lockFile = lockFileOf(file);
  const before = fingerprint(lockFile);
  const distribution = readDistribution(file, { env: options.env, unset: 'warning' });
  const review = reviewFile(file, agentKind({ ...options, devOverrides: distribution.devOverrides }), options);
  if (fingerprint(lockFile) !== before) {
    throw new Refusal(
      error('file_changed', 'The file changed while it was read.', { file: lockFile, remedy: 'Try again.' }),
    );
  }
  return { ...review, distribution };
}
