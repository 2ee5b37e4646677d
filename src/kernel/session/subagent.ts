import type { ToolOutput } from '../protocol.ts';
import { newId, Session, type Work } from './session.ts';
import type { Status } from './transcript.ts';
import { runPrompt } from './turns.ts';

const USUAL_CONCURRENCY = 4;

/** Runs a sub-agent, which knows only the prompt and gives back only its last message. By default it has its parent's profile. */
export async function spawnSubagent(work: Work, prompt: string, profileName?: string): Promise<ToolOutput> {
  const { session: parent, signal } = work;
  const { kernel } = parent;
  const persona = profileName === undefined ? parent.persona : kernel.personas.get(profileName);
  if (!persona) {
    return { text: `There is no such profile. There are: ${[...kernel.personas.keys()].join(', ')}.`, is_error: true };
  }

  async function run(child: Session): Promise<ToolOutput> {
    signal.throwIfAborted();
    const profile = child.persona.profile.name;
    const details = { agent_id: child.id, profile };
    const span = work.span.child(`invoke_agent ${profile}`, { 'gen_ai.conversation.id': child.id });
    let status: Status = 'failed';
    await kernel.govern('subagent.start', parent.id, details);
    try {
      await child.open();
      const ending = await runPrompt({ session: child, signal, span }, prompt);
      status = ending.status;
      return { text: [ending.note, ending.answer].filter(Boolean).join('\n\n'), is_error: status !== 'completed' };
    } finally {
      span.end({}, status === 'completed' ? undefined : status);
      await child.close(status);
      await kernel.govern('subagent.stop', parent.id, { ...details, status });
    }
  }

  const child = new Session(kernel, persona, parent.transcript.child(newId()), parent);
  return parent.spawns.run('', () => run(child), parent.persona.profile.maxConcurrentSubagents ?? USUAL_CONCURRENCY);
}
