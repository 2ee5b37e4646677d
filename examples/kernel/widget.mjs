#!/usr/bin/env node
// A widget: it counts tokens, and has the frontend show the sum after each turn.
import { serve } from 'reins/kernel';

let tokens = 0;

await serve({
  name: 'meter',
  version: '1.0.0',
  category: 'widget',
  configure: ({ kernel }) => ({
    topics: ['kernel.event.usage', 'kernel.event.turn_end'],
    async events({ events }) {
      for (const { payload } of events) {
        if (payload.usage) tokens += payload.usage.input_tokens + payload.usage.output_tokens;
        if (payload.kind === 'turn_end')
          await kernel.publish({ type: 'status', payload: { text: `${tokens} tokens` } });
      }
      return {};
    },
  }),
});
