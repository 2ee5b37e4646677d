// The calls that the command line makes to the daemon: `POST /control/METHOD` on its socket, JSON both ways.
import { join } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import type { JsonObject } from '../engine/json.ts';
import type { DaemonSettings } from '../engine/plan.ts';
import type { Adapter } from '../engine/vocabulary.ts';
import type { Route } from '../hosts/host.ts';
import type { BlockedCall } from './grants.ts';
import type { PolicySource } from './policy-source.ts';

/** The owner-only file through which a daemon is found. */
export interface DaemonCard {
  readonly version: 1;
  readonly pid: number;
  readonly endpoint: string;
  readonly startup: DaemonSettings['startup'];
  /** When the code that it runs was installed. */
  readonly installedAt: number;
  readonly callerSecret: string;
  readonly daemonSecret: string;
}

export function cardFile(stateDir: string): string {
  return join(stateDir, 'daemon.json');
}

export interface BindingStatus {
  readonly door: string;
  readonly session: string;
  readonly agent: string;
  readonly adapter: Adapter;
  readonly route: Route;
  readonly directory: string;
  readonly origin: PolicySource['origin'];
  readonly file?: string;
  readonly revision: string;
  readonly live: boolean;
}

export interface DaemonStatus {
  readonly pid: number;
  readonly version: string;
  readonly startedAt: number;
  readonly bindings: readonly BindingStatus[];
}

interface SessionName {
  readonly door: string;
  readonly session: string;
}

/** A method refuses by throwing a Refusal, which the client throws again. */
export interface Control {
  status(args: object): DaemonStatus;
  /** Admits the policy, unless the session is bound already, and issues the door's ticket. Gives admission's warnings. */
  bind(
    args: SessionName & { directory: string; policy: PolicySource; env: Environment },
  ): Promise<readonly Diagnostic[]>;
  /** Puts a session under another policy in one step. A refusal leaves it as it was. */
  rebind(args: SessionName & { policy: PolicySource }): Promise<readonly Diagnostic[]>;
  /** Reports an event of a launch's own. */
  announce(args: {
    door: string;
    event: 'runtime.observed' | 'runtime.exited' | 'coverage.changed';
    native: JsonObject;
  }): Promise<void>;
  /** Answers, with the reason, only when the launcher must end its agent. */
  watch(args: { door: string }): Promise<string>;
  /** Ends a session's binding or, with none named, all of a door's. */
  release(args: { door: string; session?: string }): Promise<void>;
  blocks(args: object): readonly BlockedCall[];
  allow(args: { id: string; scope: 'once' | 'session' }): void;
  stop(args: object): void;
}
