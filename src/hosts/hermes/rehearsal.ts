import type { Rehearsal } from '../rehearsal/rehearsal.ts';

export const rehearsal: Rehearsal = {
  stage: ({ modelUrl, prompt }) => ({
    files: {
      '.hermes/config.yaml': `model:
  provider: custom
  default: scripted
  base_url: ${modelUrl}/v1
  api_key: dummy
  context_length: 128000
`,
    },
    // Without a key in its environment, Hermes may start its setup wizard.
    env: { OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: 'dummy' },
    args: ['chat', '--oneshot', '--yolo', '--toolsets', 'terminal,file', '--query', prompt],
  }),
  shell: (command) => ({ name: 'terminal', input: { command } }),
};
