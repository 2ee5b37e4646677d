// What the person types: a prompt, or a slash command.
import { didYouMean } from '../../diagnostics/suggest.ts';
import { runCalls } from '../gate/batch.ts';
import { OWN_COMMANDS } from '../personas.ts';
import { messageOf } from '../text.ts';
import { newId, type Session, type Work } from './session.ts';
import { compact } from './step.ts';
import { type Ending, submit, withEnding } from './turns.ts';

/** A path such as `/etc/hosts` at the start of a prompt is not a command. */
const COMMAND = /^\/([\w-]+)(?:\s+(.*))?$/s;

export const isExit = (text: string) => text.trim() === '/exit';

export async function respond(work: Work, text: string): Promise<Ending> {
  const { session, signal } = work;
  const [, name, words = ''] = COMMAND.exec(text.trim()) ?? [];
  if (name === undefined) return submit(work, text);

  const command = session.persona.promptCommands.find((each) => each.name === name);
  if (!command) return withEnding(work, () => carryOut(work, name, words));
  const timeoutMs = session.kernel.agent.settings.defaultToolTimeoutMs;
  return command.provider.call('expand', { command: name, arguments: words }, { signal, timeoutMs }).then(
    ({ prompt }) => submit(work, prompt),
    (failure) => withEnding(work, () => Promise.reject(new Error(messageOf(failure)))),
  );
}

/** A command that needs no answer from the model. What it says is shown, and is not put in the history. */
async function carryOut(work: Work, name: string, words: string): Promise<Ending> {
  const { session } = work;
  const directCommands = await session.tools('person', work.signal);
  const say = (answer: string): Ending => {
    session.publish('notice', { text: answer });
    return { status: 'completed', answer };
  };
  const all = [
    ...Object.entries(OWN_COMMANDS).map(([each, description]) => ({ name: each, description })),
    ...directCommands.map(({ name: each, spec }) => ({ name: each, description: spec.description })),
    ...session.persona.promptCommands,
  ];

  if (name === 'help') return say(all.map((each) => `/${each.name}  ${each.description ?? ''}`).join('\n'));
  if (name === 'cost') return say(costOf(session));
  if (name === 'compact') {
    if (session.history.length === 0) return say('There is nothing to compact.');
    if (session.remainingUsd <= 0) throw new Error('The bound max_cost_usd was reached.');
    await compact(work, 'manual');
    return say('The conversation is now a summary.');
  }
  if (!directCommands.some((each) => each.name === name)) {
    const near = didYouMean(
      name,
      all.map((each) => each.name),
    );
    throw new Error(`This profile has no such command. /help lists them.${near}`);
  }
  const call = { type: 'call', id: newId(), name, input: { arguments: words } } as const;
  const [result] = await runCalls(work, [call], directCommands);
  if (!result || result.is_error) throw new Error(result?.text);
  return say(result.text);
}

function costOf({ used }: Session): string {
  const cost = `${used.cost_usd.toFixed(4)} USD${used.unpriced ? ', without the models that have no known price' : ''}`;
  return `${used.input_tokens} tokens in, ${used.output_tokens} out: ${cost}.`;
}
