import type { Provider } from '../../config/agent/model.ts';
import { startTimer } from '../../process/timer.ts';
import type { Description, Handlers, Method, Params, Result, Running, ToolSpec } from '../protocol.ts';
import type { Secrets } from '../secrets.ts';
import { messageOf } from '../text.ts';

export interface CallOptions {
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  progress?(text: string): void;
}

/** What a program's connection adds to `Running`. */
export interface Relisting {
  /** Its tools, if they may have changed since they were last given. */
  relist?(signal: AbortSignal): Promise<readonly ToolSpec[] | undefined>;
}

const offerOf = ({ tools = [], commands = [], topics, profiles = [], default_model }: Running) => ({
  tools,
  commands,
  topics,
  profiles,
  default_model,
});

/** A provider that has started. It is the one way to its handlers, so no secret comes back out of them. */
export class LoadedProvider {
  readonly name: string;
  readonly source: string;
  readonly description: Description;
  /** False for one that was only described, which offers nothing. */
  configured = false;
  tokenBudget = 0;
  offer = offerOf({});
  #running: Running & Relisting = {};
  readonly #secrets: Secrets;

  constructor({ name, source }: Pick<Provider, 'name' | 'source'>, description: Description, secrets: Secrets) {
    this.name = name;
    this.source = source;
    this.description = description;
    this.#secrets = secrets;
  }

  get category() {
    return this.description.category;
  }

  attach(running: Running & Relisting): void {
    this.#running = running;
    this.offer = this.#secrets.hide(offerOf(running));
    this.configured = true;
  }

  /** Brings `offer.tools` up to date. If it throws, they stay as they were. */
  async relist(signal: AbortSignal): Promise<void> {
    const tools = await this.#running.relist?.(signal);
    if (tools) this.offer = { ...this.offer, tools: this.#secrets.hide(tools) };
  }

  /** Settles as soon as the signal is aborted or the time is up, whether or not the provider stops. */
  async call<Name extends Method>(
    method: Name,
    params: Params<Name>,
    options: CallOptions = {},
  ): Promise<Result<Name>> {
    const { signal: outer, timeoutMs, progress = () => {} } = options;
    outer?.throwIfAborted();
    const own = new AbortController();
    const signal = outer ? AbortSignal.any([outer, own.signal]) : own.signal;
    const late = () => own.abort(new Error(`The provider "${this.name}" did not answer within ${timeoutMs} ms.`));
    const timer = timeoutMs ? startTimer(timeoutMs, late) : undefined;
    let giveUp = () => {};
    try {
      const handlers: Handlers = this.#running;
      const handler = handlers[method];
      if (!handler) throw new Error(`The provider "${this.name}" has no ${method} method.`);
      const aborted = new Promise<never>((_resolve, reject) => {
        giveUp = () => reject(signal.reason);
        signal.addEventListener('abort', giveUp);
      });
      const call = { signal, progress: this.#secrets.stream(progress) };
      return this.#secrets.hide(await Promise.race([aborted, (async () => handler(params, call))()]));
    } catch (failure) {
      throw new Error(this.#secrets.hideAll(messageOf(failure)));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  async close(): Promise<void> {
    await this.#running.close?.();
  }
}
