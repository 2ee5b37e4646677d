import { ProviderFailure } from '../engine/provider.ts';

export function deadlineExceeded(limitMs: number): ProviderFailure {
  return new ProviderFailure('deadline_exceeded', `did not answer within ${limitMs} ms`);
}

/** Any other error's message is dropped, since it may quote the call. */
export function asFailure(thrown: unknown): ProviderFailure {
  if (thrown instanceof ProviderFailure) return thrown;
  return new ProviderFailure(
    'internal',
    `failed with an unexpected ${thrown instanceof Error ? thrown.name : 'error'}`,
  );
}
