import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { modelProvider } from './provider.ts';

export const configure = modelProvider({
  connect: (settings) => createOpenAICompatible({ ...settings, name: 'compatible', includeUsage: true }),
});
