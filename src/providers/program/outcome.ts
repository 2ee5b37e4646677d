import { existsSync } from 'node:fs';
import type { Scene } from '../../engine/call.ts';
import { ProviderFailure } from '../../engine/provider.ts';
import { SPEC_ADAPTERS } from '../../engine/vocabulary.ts';
import type { Outcome, OutputLimits } from '../../process/one-shot.ts';
import { deadlineExceeded } from '../failures.ts';

interface Attempt {
  readonly scene: Scene;
  /** Whether the request named the adapter. */
  readonly invoked: boolean;
  readonly limitMs: number;
  readonly limits: OutputLimits;
}

export function failureOf(outcome: Exclude<Outcome, { kind: 'done' }>, attempt: Attempt): ProviderFailure {
  switch (outcome.kind) {
    case 'unstarted':
      return new ProviderFailure('start_failed', `could not be started: ${whyUnstarted(outcome.code, attempt.scene)}`);
    case 'exit':
      if (outcome.signal) return new ProviderFailure('exit', `was ended by ${outcome.signal}`);
      return new ProviderFailure('exit', `exited with status ${outcome.status}${likelyCause(attempt)}`);
    case 'flood': {
      const limit = attempt.limits[outcome.stream];
      return new ProviderFailure(`${outcome.stream}_limit`, `wrote more than ${limit} bytes to ${outcome.stream}`);
    }
    case 'unread':
      return new ProviderFailure('incomplete_input', 'did not read its whole request');
    case 'late':
      return deadlineExceeded(attempt.limitMs);
    case 'killed':
      return cancelled();
  }
}

export function cancelled(): ProviderFailure {
  return new ProviderFailure('cancelled', 'was closed before it answered');
}

function whyUnstarted(code: string, { directory }: Scene): string {
  if (!existsSync(directory)) return "the agent's starting directory does not exist";
  if (code === 'ENOENT') {
    return "its program or interpreter was not found on the agent's PATH or from the agent's starting directory";
  }
  return code === 'EACCES' ? 'its program is not an executable file' : `the system reported ${code}`;
}

function likelyCause({ scene: { adapter }, invoked }: Attempt): string {
  if (!invoked || SPEC_ADAPTERS.some((name) => name === adapter)) return '';
  const known = SPEC_ADAPTERS.join(', ');
  return `; a likely cause is that it accepts only the AW specification's four adapter names (${known}), and this agent's is ${adapter}`;
}
