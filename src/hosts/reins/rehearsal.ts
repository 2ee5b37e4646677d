import { join } from 'node:path';
import type { Rehearsal } from '../rehearsal/rehearsal.ts';

const FILE = 'rehearsal/agent.hcl';

const agentFile = (modelUrl: string) => `required_providers {
  llm   = { source = "builtin/openai-compatible" }
  shell = { source = "builtin/shell" }
  files = { source = "builtin/filesystem" }
}
provider "llm" {
  base_url = "${modelUrl}/v1"
}
policy "unattended" {
  match  = { kind = "resource" }
  action = "allow"
}
agent_profile "default" {
  model {
    primary {
      provider = "llm"
      id       = "scripted"
    }
  }
  tools = ["shell.*", "files.*"]
}
`;

export const rehearsal: Rehearsal = {
  stage: ({ home, modelUrl, prompt }) => ({
    files: { [FILE]: agentFile(modelUrl) },
    trust: join(home, FILE),
    env: {},
    args: ['--file', join(home, FILE), '-p', prompt],
  }),
  shell: (command) => ({ name: 'bash', input: { command } }),
};
