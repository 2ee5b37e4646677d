import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false },
  model: { disableLoopDetection: true },
};

export const rehearsal: Rehearsal = {
  stage: ({ modelUrl, prompt }) => ({
    files: { '.gemini/settings.json': JSON.stringify(SETTINGS) },
    env: { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: 'dummy', GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    args: ['--model', 'gemini-2.5-flash', '--yolo', '--prompt', prompt],
  }),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
};
