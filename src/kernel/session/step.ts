// One request to the model, from the context to the message in the history, and the compaction that makes room for it.

import type { Message, Section } from '../protocol.ts';
import { BYTES_PER_TOKEN, clip, textOf } from '../text.ts';
import type { Tool } from '../tools.ts';
import { complete, ModelFailure, type Prepare } from './routing.ts';
import type { Work } from './session.ts';

const SUMMARISE =
  'Summarise this conversation so that an agent can carry on from the summary alone. Keep what the user asked for, ' +
  'what was decided and done, the names of files, and what is left to do.';

/** Adds the model's next message to the history, and gives it. */
export async function step(work: Work, prompt: string, tools: readonly Tool[]) {
  const { session, signal } = work;
  const { hooks, directory, services } = session.kernel;
  const sections: readonly Section[] = [];
  const context = await hooks.dispatch('context-assemble', { prompt, sections }, session, signal);
  const system = [
    `You are an agent that works in ${directory}, on ${process.platform}. A policy checks each tool call. ` +
      'If one is refused, do not look for a way around the refusal: do without, or tell the user.',
    ...context.payload.sections.map(({ label, text }) => `# ${label}\n\n${text}`),
  ].join('\n\n');
  const offered = tools.map(({ name, spec: { description, input_schema } }) => ({ name, description, input_schema }));
  const ask = () => complete(work, { system, messages: session.history, tools: offered }, transformedBy(work));

  const { model, completion } = await ask().catch(async (failure) => {
    const isTooLong = failure instanceof ModelFailure && failure.kind === 'context_length_exceeded';
    if (!isTooLong || session.history.length < 2) throw failure;
    await compact(work, 'auto', prompt);
    return ask();
  });
  const { parts, truncated, usage, cost_usd } = completion;
  const message = { role: 'assistant', parts } as const;
  session.add(message);
  if (truncated) services.log('warn', "The model's reply was cut off at its output limit.");
  await hooks.dispatch('post-model-response', { message, model: model.id, usage, cost_usd }, session, signal);
  return message;
}

function transformedBy({ session, signal }: Work): Prepare {
  return async (request, { id }) => {
    const given = { messages: request.messages, model: id };
    const { payload } = await session.kernel.hooks.dispatch('pre-model-call', given, session, signal);
    return { ...request, messages: payload.messages };
  };
}

/** Replaces the history with a summary of it, and the prompt that is under way. The transcript keeps all of it. */
export async function compact(work: Work, trigger: 'auto' | 'manual', prompt?: string): Promise<void> {
  const { session } = work;
  const { govern } = session.kernel;
  await govern('compact.before', session.id, { trigger });

  // The hooks see the history as they always do, and only then is it made into one text that is sure to fit.
  const prepare: Prepare = async (request, model) => {
    const { messages } = await transformedBy(work)({ ...request, messages: session.history }, model);
    const whole = messages.map(asText).join('\n\n');
    const room = model.info.context_window ? model.info.context_window * BYTES_PER_TOKEN : undefined;
    const most =
      room === undefined && trigger === 'manual' ? whole.length : Math.min(room ?? whole.length, 2 * whole.length) / 2;
    return { ...request, messages: [{ role: 'user', text: `${clip(whole, most)}\n\n${SUMMARISE}` }] };
  };
  const { completion } = await complete(work, { system: SUMMARISE, messages: [], tools: [] }, prepare, false);
  const summary = textOf(completion.parts).trim();
  if (!summary) throw new Error('The model gave no summary, so the conversation is kept as it is.');

  const task = prompt === undefined ? '' : `\n\nGo on with this request:\n\n${prompt}`;
  const text = `A summary of the conversation so far:\n\n${summary}${task}`;
  session.record({ kind: 'compaction', messages: [{ role: 'user', text }] });
  await govern('compact.after', session.id, { trigger });
}

function asText(message: Message): string {
  if (message.role !== 'assistant') return `[${message.role}] ${message.text}`;
  const calls = message.parts.map((part) =>
    part.type === 'call' ? `\n${part.name} ${JSON.stringify(part.input)}` : '',
  );
  return `[assistant] ${textOf(message.parts)}${calls.join('')}`;
}
