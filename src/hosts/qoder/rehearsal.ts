import type { Rehearsal } from '../rehearsal/rehearsal.ts';

export const rehearsal: Rehearsal = {
  needsAccount: true,
  stage: ({ prompt }) => ({
    env: {},
    args: [
      '-p',
      prompt,
      '--no-session-persistence',
      ...['Bash', 'Read', 'Write'].map((tool) => `--allowed-tools=${tool}`),
    ],
  }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
};
