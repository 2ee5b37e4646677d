import type { Rehearsal } from '../rehearsal/rehearsal.ts';

export const rehearsal: Rehearsal = {
  stage: ({ modelUrl, prompt }) => ({
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    args: ['-p', prompt, '--permission-mode', 'manual', '--allowedTools', 'Bash,Read,Write,Edit,Grep,Agent'],
  }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
};
