#!/usr/bin/env node
// A tool with a secret: it signs a text, and the model never sees the key.
//
//   provider "signer" { key = env("SIGNING_KEY") }
import { createHmac } from 'node:crypto';
import { serve } from 'reins/kernel';

await serve({
  name: 'signer',
  version: '1.0.0',
  category: 'tool',
  config_schema: {
    attributes: [
      { name: 'key', type: 'string', required: true, sensitive: true },
      { name: 'digest', type: 'string', default_json: '"sha256"' },
    ],
  },
  configure: ({ config }) => ({
    tools: [
      {
        name: 'sign',
        description: "Signs a text with the project's key.",
        kind: 'resource',
        risk: 'low',
        input_schema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
      },
    ],
    preview: ({ input }) => ({ text: `Sign: ${input.text}` }),
    invoke: ({ input }) => ({ text: createHmac(config.digest, config.key).update(input.text).digest('hex') }),
  }),
});
