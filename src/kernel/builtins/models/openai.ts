import { createOpenAI } from '@ai-sdk/openai';
import { modelProvider } from './provider.ts';

export const configure = modelProvider({
  catalogue: 'openai',
  connect: createOpenAI,
  strict: false,
  // The transcript is the only record, and each request carries all of it.
  options: { openai: { store: false } },
});
