import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { modelProvider } from './provider.ts';

export const configure = modelProvider({
  // The client files Gemini's thought signatures under this name, and sends back only those under `google`.
  connect: (settings) => createOpenAICompatible({ ...settings, name: 'google', includeUsage: true }),
});
