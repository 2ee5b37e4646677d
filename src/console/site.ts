// What the console shows: this machine, or a fleet.
import type { Context } from '../cli/context.ts';
import type { Environment } from '../engine/call.ts';
import type { Host, Route } from '../hosts/host.ts';
import type { ActivityQuery, Records } from './activity/summary.ts';

export interface Site {
  readonly kind: 'local' | 'fleet';
  /** What the bearer of this token may see. Undefined if it is not one of the site's. */
  enter(token: string): Promise<Visit | undefined>;
}

/** Its methods throw a Refusal, or an ApiFailure, that the page can show. */
export interface Visit {
  overview(): Promise<Overview>;
  /** At least the rows that match. With `whole` it waits for those that are still being loaded. */
  records(query: ActivityQuery, whole?: boolean): Promise<Records>;
  /** Agents that can be chosen, besides those in the records. */
  agentNames(): Promise<readonly string[]>;
  /** Those besides the usual one. */
  policies(): Promise<readonly { id: string; name: string }[]>;
  policy(id?: string): Promise<Context>;
  hostsOn(route: Route): readonly Host[];
  /** Where the default policy asks of each host only what it can do: its text for that host. */
  defaultTextFor?(subject: { host: Host; route: Route }): string;
  running(): Promise<readonly RunningAgent[]>;
  /** Where a command of the playground is taken to be typed. */
  stage(): Stage;
}

export interface Overview {
  readonly mayWrite: boolean;
  /** What a person should know on every page, in sentences. */
  readonly warnings: readonly string[];
}

export interface RunningAgent {
  readonly name: string;
  readonly adapter: string;
  readonly route: Route;
  /** Its directory, or its Namespace. */
  readonly place: string;
  readonly policy: string;
  /** `heard` is for a printed hook, which has no way to show more than that it has called. */
  readonly hooks: 'live' | 'heard' | 'not_live';
}

export interface Stage {
  readonly directory: string;
  readonly env: Environment;
  /** Whether providers that are programs may be started here. */
  readonly startsPrograms: boolean;
}
