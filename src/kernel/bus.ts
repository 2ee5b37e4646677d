import { once } from 'node:events';
import type { BusEvent } from './protocol.ts';

export const EVERY_TOPIC = ['kernel.*', 'plugin.*'];

/** The last event of a subscription that fell too far behind. */
const CLOSED: BusEvent = { topic: 'bus.closed', payload: { reason: 'RESOURCE_EXHAUSTED' } };

export interface Subscriber {
  readonly name: string;
  /** The most events that may wait for it. */
  readonly bound: number;
  /** Takes all that waited while the last delivery was under way. It never rejects. */
  deliver(events: readonly BusEvent[]): Promise<unknown>;
}

interface Subscription {
  topics: readonly string[];
  queue: BusEvent[];
  delivery?: Promise<void>;
}

const takes = (filter: string, topic: string) =>
  filter.endsWith('.*') ? topic.startsWith(filter.slice(0, -1)) : filter === topic;

/** In memory and observe-only. A publisher never waits, and each subscriber gets its events in order. */
export class EventBus {
  readonly #subscriptions = new Map<Subscriber, Subscription>();
  readonly #onOverflow: (name: string) => void;

  constructor(onOverflow: (name: string) => void) {
    this.#onOverflow = onOverflow;
  }

  subscribe(subscriber: Subscriber, topics: readonly string[]): void {
    const subscription = this.#subscriptions.get(subscriber);
    if (subscription) subscription.topics = topics;
    else this.#subscriptions.set(subscriber, { topics, queue: [] });
  }

  publish(topic: string, payload: object): void {
    for (const [subscriber, subscription] of this.#subscriptions) {
      if (!subscription.topics.some((filter) => takes(filter, topic))) continue;
      if (subscription.queue.push({ topic, payload }) > subscriber.bound) {
        subscription.topics = [];
        subscription.queue = [CLOSED];
        this.#onOverflow(subscriber.name);
      }
      subscription.delivery ??= this.#deliver(subscriber, subscription);
    }
  }

  /** Settles when the subscriber of this name, or else every one, has had all that was published, or on the signal. */
  async drained(name: string | undefined, signal: AbortSignal): Promise<void> {
    const wanted = [...this.#subscriptions].filter(([subscriber]) => name === undefined || subscriber.name === name);
    const over = new AbortController();
    const aborted = signal.aborted || once(signal, 'abort', { signal: over.signal }).catch(() => {});
    await Promise.race([aborted, Promise.all(wanted.map(([, { delivery }]) => delivery))]);
    over.abort();
  }

  async #deliver(subscriber: Subscriber, subscription: Subscription): Promise<void> {
    // The first delivery starts after `publish` has returned, so a subscriber may itself publish.
    await undefined;
    while (subscription.queue.length > 0) await subscriber.deliver(subscription.queue.splice(0));
    subscription.delivery = undefined;
  }
}
