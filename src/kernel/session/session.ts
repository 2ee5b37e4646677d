import { randomBytes } from 'node:crypto';
import type { Span } from '../../telemetry/telemetry.ts';
import type { Kernel } from '../kernel.ts';
import type { Model, Persona } from '../personas.ts';
import type { Message } from '../protocol.ts';
import { Queues } from '../queues.ts';
import { callsIn, messageOf } from '../text.ts';
import { type Caller, type Tool, toolsIn } from '../tools.ts';
import type { Entry, Spending, Status, Transcript } from './transcript.ts';

const NO_BOUND = Number.POSITIVE_INFINITY;
const CUT_SHORT = 'The agent was stopped before this call gave a result. It may or may not have run.';

export const newId = () => randomBytes(6).toString('hex');

/** What one prompt is worked on under. */
export interface Work {
  readonly session: Session;
  readonly signal: AbortSignal;
  readonly span: Span;
}

/** One conversation under one profile: the agent's own, or a sub-agent's. Its state is the sum of its entries. */
export class Session {
  readonly kernel: Kernel;
  readonly persona: Persona;
  readonly transcript: Transcript;
  readonly parent: Session | undefined;
  /** How many levels of sub-agent may still lie below it. */
  readonly depth: number;
  readonly spawns = new Queues();
  /** With its sub-agents'. */
  readonly used = { input_tokens: 0, output_tokens: 0, cost_usd: 0, unpriced: false };
  #history: Message[] = [];
  readonly #warned = new Set<string>();

  constructor(kernel: Kernel, persona: Persona, transcript: Transcript, parent?: Session) {
    this.kernel = kernel;
    this.persona = persona;
    this.transcript = transcript;
    this.parent = parent;
    const own = persona.profile.maxDepth;
    this.depth = parent
      ? Math.min(parent.depth - 1, own ?? NO_BOUND)
      : (own ?? kernel.agent.settings.maxDepth ?? NO_BOUND);
    for (const entry of transcript.past) this.#apply(entry);
  }

  get id(): string {
    return this.transcript.id;
  }

  get history(): readonly Message[] {
    return this.#history;
  }

  /** A sub-agent whose profile names no model has its parent's. */
  get models(): readonly Model[] {
    return this.persona.models.length > 0 ? this.persona.models : (this.parent?.models ?? []);
  }

  /** As their providers list them now. A new one is offered only if the profile's scope takes it. */
  async tools(caller: Caller, signal: AbortSignal): Promise<Tool[]> {
    const { scope } = this.persona;
    for (const provider of new Set(scope.map((each) => each.provider))) {
      await provider.relist(signal).catch((failure) => {
        signal.throwIfAborted();
        this.warnOnce(
          `"${provider.name}" did not list its tools again, so they stay as they were. ${messageOf(failure)}`,
        );
      });
    }
    return toolsIn(scope, caller).filter(({ spec }) => !spec.spawns || this.depth > 0);
  }

  get remainingUsd(): number {
    const own = (this.persona.profile.maxCostUsd ?? NO_BOUND) - this.used.cost_usd;
    return Math.min(own, this.parent?.remainingUsd ?? NO_BOUND);
  }

  async open(): Promise<void> {
    const { hooks, directory } = this.kernel;
    const profile = this.persona.profile.name;
    this.record({ kind: 'session_start', profile, resumed: this.transcript.past.length > 0 });
    this.settleCalls();
    const payload = { profile, parent_session_id: this.parent?.id, working_directory: directory };
    await hooks.dispatch('session-start', payload, this);
  }

  async close(status: Status): Promise<void> {
    try {
      await this.kernel.hooks.dispatch('session-end', { status }, this);
      this.record({ kind: 'session_end', status });
    } finally {
      this.transcript.close();
    }
  }

  record(entry: Entry): void {
    this.transcript.append(entry);
    this.#apply(entry);
    this.publish(`event.${entry.kind}`, entry);
  }

  add(message: Message): void {
    this.record({ kind: 'message', message });
  }

  /** Charges this session and each one above it. */
  spend(spending: Spending): void {
    this.record(spending);
    for (let above = this.parent; above; above = above.parent) {
      above.transcript.append(spending);
      above.#apply(spending);
    }
  }

  publish(topic: string, payload: object): void {
    const origin = { session_id: this.id, parent_session_id: this.parent?.id };
    this.kernel.services.bus.publish(`kernel.${topic}`, { ...origin, ...payload });
  }

  warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.kernel.services.log('warn', message);
    this.#warned.add(message);
  }

  /** Gives a result to each call that has none, since no model takes a history without. */
  settleCalls(): void {
    const at = this.#history.findLastIndex(({ role }) => role !== 'tool');
    const answered = new Set(this.#history.slice(at + 1).map((message) => message.role === 'tool' && message.call_id));
    for (const { id, name } of callsIn(this.#history[at])) {
      if (!answered.has(id)) this.add({ role: 'tool', call_id: id, name, text: CUT_SHORT, is_error: true });
    }
  }

  #apply(entry: Entry): void {
    if (entry.kind === 'message') this.#history.push(entry.message);
    else if (entry.kind === 'compaction') this.#history = [...entry.messages];
    else if (entry.kind === 'usage') {
      this.used.input_tokens += entry.usage?.input_tokens ?? 0;
      this.used.output_tokens += entry.usage?.output_tokens ?? 0;
      this.used.cost_usd += entry.cost_usd ?? 0;
      this.used.unpriced ||= entry.cost_usd === undefined;
    }
  }
}
