// What every in-process plugin and the daemon agree on. Plugins bundle this file, so it imports no code.
import type { Outcome } from '../engine/decision.ts';

/** `ticket.json` in the hooks' folder. The daemon writes it anew each time it starts. */
export interface Ticket {
  readonly socket: string;
  /** Sent as the `authorization` header of `POST /hook`, whose body is the payload. */
  readonly callerSecret: string;
  /** An answer counts only with status 200 and this in its PROOF_HEADER. */
  readonly daemonSecret: string;
  readonly deadlineMs: number;
}

/** Throws for a ticket of another version, as after an upgrade under a running agent. Recovery then carries the call. */
export function parseTicket(text: string): Ticket {
  const { version, ...ticket } = JSON.parse(text);
  if (version === 1) return ticket;
  throw new Error('Not a ticket of this version.');
}

export const PROOF_HEADER = 'x-reins-proof';

/** The daemon's status for a call that it has not acted on, and for which `recover` must first bind a policy. */
export const UNBOUND_STATUS = 409;

/**
 * Without an answer, a plugin runs the folder's `recover` script with this one argument and the payload on stdin,
 * and takes what it prints. Only an `unsent` call is tried again, so that no step runs twice.
 */
export type Delivery = 'unsent' | 'sent';

export const RECOVERY_DEADLINE_MS = 30_000;

/** A plugin is answered with the outcome itself, now and then with a line for the person. */
export type PluginAnswer = Outcome & { readonly systemMessage?: string };

/** Throws for anything but an answer, so that garbage is never taken for "no objection". */
export function readAnswer(text: string): PluginAnswer {
  const answer = JSON.parse(text);
  if (['allowed', 'blocked', 'rewritten', 'redacted', 'withheld'].includes(answer.verdict)) return answer;
  throw new Error('Not an answer from Reins.');
}

/** For when `recover` fails too. */
export const UNREACHABLE =
  'Reins cannot be reached, so this call was stopped. Ask the user to run `reins doctor` or to start the agent again. ' +
  'If Reins has been removed, deleting the plugin named "reins" from this agent ends these denials.';
