import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const SETTINGS = {
  // Qwen Code writes this into a file that lacks it.
  $version: 4,
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  // Otherwise it starts a program to hold off sleep, twice for each call.
  general: { enableAutoUpdate: false, preventSystemSleep: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  model: { skipLoopDetection: true },
};

export const rehearsal: Rehearsal = {
  stage: ({ modelUrl, prompt }) => ({
    files: { '.qwen/settings.json': JSON.stringify(SETTINGS) },
    env: { OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_MODEL: 'scripted' },
    args: ['--auth-type', 'openai', '--approval-mode', 'yolo', '--prompt', prompt],
  }),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
};
