import type { Configure } from '../protocol.ts';

const SLOT = '$ARGUMENTS';

/** Slash commands that stand for a prompt. */
export const configure: Configure<{ prompts: Readonly<Record<string, string>> }> = ({ config: { prompts } }) => {
  if (!Object.keys(prompts).every((name) => /^[\w-]+$/.test(name))) {
    throw new Error("A command's name may hold only letters, digits, - and _.");
  }
  return {
    commands: Object.entries(prompts).map(([name, prompt]) => ({ name, description: prompt.split('\n')[0] })),
    expand({ command, arguments: words }) {
      const prompt = prompts[command] ?? '';
      return { prompt: prompt.includes(SLOT) ? prompt.split(SLOT).join(words) : `${prompt}\n\n${words}`.trim() };
    },
  };
};
