import type { Configure } from '../protocol.ts';
import { text, toolset } from './toolset.ts';

interface Input {
  readonly prompt: string;
  readonly profile?: string;
}

export const configure: Configure<{ profiles: readonly string[] }> = ({ config: { profiles }, kernel }) => {
  const [usual] = profiles;
  const profile = { ...text(`By default ${usual ?? 'your own'}.`), ...(usual && { enum: profiles }) };
  const tools = toolset({
    name: 'spawn_subagent',
    description:
      'Gives a task to a new agent, which sees only the prompt and gives back only its last message. ' +
      'Several that are spawned in one message run at the same time.',
    kind: 'resource',
    risk: 'critical',
    spawns: true,
    concurrency: { safe: true },
    required: { prompt: text('The task, with all that the agent needs to know.') },
    optional: { profile },
    preview: (input: Input) => `Profile: ${input.profile ?? usual ?? 'the same'}\n${input.prompt}`,
    run: (input: Input, { call_id }) =>
      kernel.spawn({ call_id, prompt: input.prompt, profile: input.profile ?? usual }),
  });
  return { ...tools, profiles };
};
