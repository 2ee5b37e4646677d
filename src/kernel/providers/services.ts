import type { Settings } from '../../config/agent/model.ts';
import { builtinOf } from '../../config/agent/sources.ts';
import type { Telemetry } from '../../telemetry/telemetry.ts';
import { EventBus, type Subscriber } from '../bus.ts';
import { createLog, type Log } from '../log.ts';
import type { KernelServices, ToolOutput } from '../protocol.ts';
import { Secrets } from '../secrets.ts';
import type { LoadedProvider } from './loaded.ts';

/** What the provider of a tool may do while its call is under way. */
export interface CallPowers {
  readonly provider: LoadedProvider;
  spawn?(prompt: string, profile: string | undefined): Promise<ToolOutput>;
  ask?(question: string): Promise<{ readonly text: string }>;
}

/** The part of the kernel that is there before any provider is, and that providers can call. */
export class Services {
  readonly secrets = new Secrets();
  readonly telemetry: Telemetry;
  readonly log: Log;
  readonly bus: EventBus;
  /** By the id that the provider was given. */
  readonly callsUnderWay = new Map<string, CallPowers>();
  onInterrupt: (by: LoadedProvider) => void = () => {};
  readonly #queueBound: number;

  constructor({ logLevel, eventBus }: Settings, telemetry: Telemetry) {
    this.telemetry = telemetry;
    this.log = createLog(logLevel, this.secrets, telemetry);
    this.#queueBound = eventBus.subscribeQueueBound;
    this.bus = new EventBus((name) => {
      this.log('warn', `The provider "${name}" fell too far behind the events, so its subscription was closed.`);
      telemetry.count('reins.bus.overflows', 1, { 'reins.provider': name });
    });
  }

  for(provider: LoadedProvider): KernelServices {
    const { name, category, source } = provider;
    const { secrets, bus, log } = this;
    const subscriber: Subscriber = {
      name,
      bound: builtinOf(source) ? Number.POSITIVE_INFINITY : this.#queueBound,
      deliver: (events) =>
        provider.call('events', { events }).catch(({ message }) => log('debug', `${name} missed events. ${message}`)),
    };
    const power = <Name extends 'spawn' | 'ask'>(callId: string, wanted: Name) => {
      const powers = this.callsUnderWay.get(callId);
      const granted = powers?.provider === provider ? powers[wanted] : undefined;
      if (!granted) throw new Error(`No call of this provider that may ${wanted} is under way.`);
      return granted;
    };
    const done = async (_effect: unknown) => ({});
    return {
      log: ({ level, message }) => done(log(level, `${name}: ${message}`)),
      publish: ({ type, payload }) => done(bus.publish(`plugin.${category}.${name}.${type}`, secrets.hide(payload))),
      subscribe: ({ topics }) => done(bus.subscribe(subscriber, topics)),
      interrupt: () => done(this.onInterrupt(provider)),
      spawn: async ({ call_id, prompt, profile }) => power(call_id, 'spawn')(secrets.hide(prompt), profile),
      ask: async ({ call_id, question }) => power(call_id, 'ask')(secrets.hide(question)),
    };
  }
}
