import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const QUIET = ['CI', 'DO_NOT_TRACK', 'OPENCLAW_NO_AUTO_UPDATE', 'OPENCLAW_DISABLE_BONJOUR', 'OPENCLAW_SKIP_CHANNELS'];

export const rehearsal: Rehearsal = {
  stage({ project, modelUrl, prompt }) {
    const scripted = {
      baseUrl: `${modelUrl}/v1`,
      apiKey: 'dummy',
      api: 'openai-completions',
      models: [{ id: 'scripted', name: 'scripted' }],
    };
    const config = {
      update: { checkOnStart: false },
      telemetry: { enabled: false },
      models: { catalogRefresh: { enabled: false }, providers: { scripted } },
      agents: { defaults: { model: { primary: 'scripted/scripted' }, workspace: project, skipBootstrap: true } },
    };
    return {
      files: { '.openclaw/openclaw.json': JSON.stringify(config, null, 2) },
      env: Object.fromEntries(QUIET.map((name) => [name, '1'])),
      args: ['agent', '--local', '--agent', 'main', '--message', prompt],
    };
  },
  shell: (command) => ({ name: 'exec', input: { command } }),
};
