import { EVERY_TOPIC } from './bus.ts';
import type { Approval, Params, PlanItem, Result } from './protocol.ts';
import type { LoadedProvider } from './providers/loaded.ts';
import type { Services } from './providers/services.ts';
import { Queues } from './queues.ts';

/** The person, as the kernel meets them: one question at a time, each after all that came before it has been shown. */
export class Frontend {
  readonly #provider: LoadedProvider;
  readonly #services: Services;
  readonly #turns = new Queues();
  readonly #granted = new Set<string>();

  static async attach(provider: LoadedProvider, services: Services, onInterrupt: () => void): Promise<Frontend> {
    await services.for(provider).subscribe({ topics: provider.offer.topics ?? EVERY_TOPIC });
    services.onInterrupt = (by) => by === provider && onInterrupt();
    return new Frontend(provider, services);
  }

  private constructor(provider: LoadedProvider, services: Services) {
    this.#provider = provider;
    this.#services = services;
  }

  /** Undefined when the person has left. */
  async input(signal: AbortSignal): Promise<string | undefined> {
    return (await this.#call('input', {}, signal)).text;
  }

  answer(question: string, signal: AbortSignal): Promise<{ readonly text: string }> {
    return this.#turns.run('', () => this.#call('answer', { question }, signal));
  }

  /** Whether the person has allowed this tool for the session. */
  hasGranted(item: PlanItem): boolean {
    return this.#granted.has(grantOf(item));
  }

  approve(item: PlanItem, signal: AbortSignal): Promise<Approval> {
    return this.#turns.run('', async () => {
      // A sub-agent's call may have waited behind the one that was granted.
      if (this.hasGranted(item)) return { decision: 'allow' };
      const approval = await this.#call('approve', item, signal);
      if (approval.decision === 'allow' && approval.scope === 'session') this.#granted.add(grantOf(item));
      return approval;
    });
  }

  async #call<Name extends 'input' | 'approve' | 'answer'>(
    method: Name,
    params: Params<Name>,
    signal: AbortSignal,
  ): Promise<Result<Name>> {
    await this.#services.bus.drained(this.#provider.name, signal);
    return this.#provider.call(method, params, { signal });
  }
}

/** A tool that its provider has since redefined is not the one that was granted. */
const grantOf = ({ provider, operation_name, risk, description }: PlanItem) =>
  JSON.stringify([provider, operation_name, risk, description]);
