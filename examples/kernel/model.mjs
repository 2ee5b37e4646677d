#!/usr/bin/env node
// A model that needs no key: it says the last thing that it heard, in capitals.
import { serve } from 'reins/kernel';

await serve({
  name: 'parrot',
  version: '1.0.0',
  category: 'model',
  configure: () => ({
    default_model: 'parrot',
    model: () => ({ supports_tools: false, priced: true }),
    complete({ messages }, { progress }) {
      const text = messages.findLast((message) => message.role === 'user')?.text.toUpperCase() ?? '';
      for (const word of text.split(/(?= )/)) progress(word);
      return { parts: [{ type: 'text', text }], usage: { input_tokens: 1, output_tokens: 1 }, cost_usd: 0 };
    },
  }),
});
