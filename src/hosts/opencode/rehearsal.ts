import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const SWITCHED_OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'CLAUDE_CODE'];

export const rehearsal: Rehearsal = {
  stage({ modelUrl, prompt }) {
    const scripted = {
      npm: '@ai-sdk/openai-compatible',
      models: { scripted: {} },
      options: { baseURL: `${modelUrl}/v1`, apiKey: 'dummy-key' },
    };
    const config = {
      // opencode adds this line to a file that lacks it.
      $schema: 'https://opencode.ai/config.json',
      share: 'disabled',
      model: 'scripted/scripted',
      enabled_providers: ['scripted'],
      provider: { scripted },
    };
    return {
      files: { '.config/opencode/opencode.json': JSON.stringify(config, null, 2) },
      env: {
        ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
        npm_config_offline: 'true',
      },
      args: ['run', prompt],
    };
  },
  shell: (command) => ({ name: 'bash', input: { command } }),
};
