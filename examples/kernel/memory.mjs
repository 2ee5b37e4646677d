#!/usr/bin/env node
// Memory: it keeps facts in one file, and recalls those that share a word with the prompt.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { serve } from 'reins/kernel';

const wordsOf = (text) => text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];

await serve({
  name: 'facts',
  version: '1.0.0',
  category: 'memory',
  config_schema: {
    attributes: [
      { name: 'file', type: 'string', default_json: '"facts.txt"' },
      { name: 'token_budget', type: 'number', default_json: '500' },
    ],
  },
  configure: ({ config: { file } }) => ({
    recall({ prompt }) {
      const wanted = new Set(wordsOf(prompt));
      const facts = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
      const related = facts.filter((fact) => wordsOf(fact).some((word) => wanted.has(word)));
      return { sections: related.map((text) => ({ label: 'A fact', text })) };
    },
    tools: [
      {
        name: 'keep_fact',
        description: 'Keeps a fact for later sessions.',
        kind: 'resource',
        risk: 'low',
        input_schema: { type: 'object', properties: { fact: { type: 'string' } }, required: ['fact'] },
      },
    ],
    invoke({ input }) {
      appendFileSync(file, `${input.fact.replaceAll('\n', ' ')}\n`);
      return { text: 'Kept.' };
    },
  }),
});
