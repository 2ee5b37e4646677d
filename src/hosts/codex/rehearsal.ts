import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const settings = (modelUrl: string) => `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
model_providers.scripted = { name = "scripted", base_url = "${modelUrl}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }

[features]
plugins = false
apps = false
daemon_updates = false
`;

export const rehearsal: Rehearsal = {
  stage: ({ modelUrl, prompt }) => ({
    files: { '.codex/config.toml': settings(modelUrl) },
    env: { SCRIPTED_KEY: 'dummy' },
    args: ['exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', prompt],
  }),
  shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
};
