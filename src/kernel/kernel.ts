import type { AgentFile } from '../config/agent/model.ts';
import type { Frontend } from './frontend.ts';
import type { Governor } from './governor.ts';
import type { Hooks } from './hooks.ts';
import type { Persona } from './personas.ts';
import type { LoadedProvider } from './providers/loaded.ts';
import type { Services } from './providers/services.ts';
import type { Queues } from './queues.ts';

/** An agent.hcl whose providers are up and can do all that it asks of them. */
export interface Assembly {
  readonly agent: AgentFile;
  readonly directory: string;
  readonly services: Services;
  readonly hooks: Hooks;
  /** By the name of the profile. */
  readonly personas: ReadonlyMap<string, Persona>;
  /** The one to attach when a person is there, unless that is the built-in terminal. */
  readonly frontendProvider?: LoadedProvider;
}

/** What all the sessions of one launch share. */
export interface Kernel extends Assembly {
  readonly govern: Governor;
  /** Absent when no one is there. */
  readonly frontend?: Frontend;
  /** Keeps apart the tool calls that may not overlap. */
  readonly locks: Queues;
}
