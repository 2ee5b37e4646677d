// The agent's own session, from its start to its end: one prompt, or as many as the person gives.
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { Frontend } from './frontend.ts';
import type { Governor } from './governor.ts';
import type { Assembly } from './kernel.ts';
import type { Persona } from './personas.ts';
import { Queues } from './queues.ts';
import { isExit, respond } from './session/commands.ts';
import { Session } from './session/session.ts';
import type { Transcript } from './session/transcript.ts';
import type { Ending } from './session/turns.ts';
import { messageOf } from './text.ts';

/** How long subscribers get for the last events. */
const LAST_EVENTS_MS = 2000;

export interface ConversationRequest {
  readonly persona: Persona;
  readonly transcript: Transcript;
  readonly govern: Governor;
  /** With one, no frontend is attached and no one is there to ask. */
  readonly prompt?: string;
}

export interface Summary extends Ending {
  readonly session: string;
  readonly used: Session['used'];
}

/** The profile for the agent's own session. Throws a Refusal if there is none, or if it has no model. */
export function rootPersona({ personas, agent }: Assembly, name: string): Persona {
  const persona = personas.get(name);
  const place = { file: agent.file, path: ['agent_profile'] };
  if (!persona) {
    const message = `There is no such profile. There are: ${[...personas.keys()].join(', ')}.`;
    throw new Refusal(error('unknown_profile', message + didYouMean(name, personas.keys()), place));
  }
  if (persona.models.length > 0) return persona;
  const remedy = `Give agent_profile "${name}" a model block, with a primary that names a provider and an id.`;
  const details = { ...place, path: [...place.path, name], range: persona.profile.range, remedy };
  throw new Refusal(error('no_model', 'The profile has no model.', details));
}

export class Conversation {
  readonly #assembly: Assembly;
  readonly #request: ConversationRequest;
  readonly #life = new AbortController();
  #turn: AbortController | undefined;

  constructor(assembly: Assembly, request: ConversationRequest) {
    this.#assembly = assembly;
    this.#request = request;
  }

  /** Cancels the turn under way, with its sub-agents and their processes. Between turns it ends the conversation. */
  readonly interrupt = (): void => (this.#turn ?? this.#life).abort();

  readonly end = (): void => this.#life.abort();

  async run(): Promise<Summary> {
    const { persona, transcript, govern, prompt } = this.#request;
    const { services, frontendProvider } = this.#assembly;
    const frontend =
      prompt === undefined && frontendProvider
        ? await Frontend.attach(frontendProvider, services, () => this.#turn?.abort())
        : undefined;
    const session = new Session({ ...this.#assembly, govern, frontend, locks: new Queues() }, persona, transcript);

    let ending: Ending = { status: 'failed', answer: '' };
    const source = transcript.past.length > 0 ? 'resume' : 'startup';
    await govern('session.start', session.id, { source, profile: persona.profile.name });
    try {
      await session.open();
      ending = frontend ? await this.#converse(session, frontend) : await this.#take(session, prompt ?? '');
      return { ...ending, session: session.id, used: session.used };
    } finally {
      const { status } = ending;
      await session.close(status).finally(() => govern('session.end', session.id, { status }));
      await services.bus.drained(undefined, AbortSignal.timeout(LAST_EVENTS_MS));
    }
  }

  async #converse(session: Session, frontend: Frontend): Promise<Ending> {
    const { signal } = this.#life;
    for (;;) {
      let text: string | undefined;
      try {
        text = await frontend.input(signal);
      } catch (failure) {
        if (signal.aborted) return { status: 'cancelled', answer: '' };
        return { status: 'failed', answer: '', note: `The frontend failed. ${messageOf(failure)}` };
      }
      if (text === undefined || isExit(text)) return { status: 'completed', answer: '' };
      if (text.trim()) await this.#take(session, text);
    }
  }

  async #take(session: Session, text: string): Promise<Ending> {
    const { secrets, telemetry } = this.#assembly.services;
    this.#turn = new AbortController();
    const signal = AbortSignal.any([this.#life.signal, this.#turn.signal]);
    const attributes = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.conversation.id': session.id };
    const span = telemetry.span(`invoke_agent ${session.persona.profile.name}`, attributes);
    try {
      const ending = await respond({ session, signal, span }, secrets.hide(text));
      span.end({}, ending.status === 'completed' ? undefined : ending.status);
      return ending;
    } finally {
      this.#turn = undefined;
    }
  }
}
