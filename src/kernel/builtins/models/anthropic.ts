import { createAnthropic } from '@ai-sdk/anthropic';
import { modelProvider } from './provider.ts';

export const configure = modelProvider({
  catalogue: 'anthropic',
  connect: createAnthropic,
  // Each request starts with all of the one before, so most of it can come from the cache.
  lastMessageOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
});
