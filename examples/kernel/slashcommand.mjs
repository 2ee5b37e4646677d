#!/usr/bin/env node
// Both kinds of slash command. /explain becomes a prompt, and a profile lists it in slash_commands. /branches runs at
// once, and a profile lists it in tools.
import { execFileSync } from 'node:child_process';
import { serve } from 'reins/kernel';

await serve({
  name: 'shortcuts',
  version: '1.0.0',
  category: 'slashcommand',
  configure: () => ({
    commands: [{ name: 'explain', description: 'Explain a file.' }],
    expand: ({ arguments: file }) => ({ prompt: `Read ${file}, and explain it to someone who is new here.` }),
    tools: [
      {
        name: 'branches',
        description: 'List the git branches.',
        kind: 'data_source',
        risk: 'read_only',
        input_schema: { type: 'object' },
      },
    ],
    invoke: () => ({ text: execFileSync('git', ['branch', '--list'], { encoding: 'utf8' }) }),
  }),
});
