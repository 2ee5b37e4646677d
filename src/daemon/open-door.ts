import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { NO_OBJECTION, type Outcome } from '../engine/decision.ts';
import type { Host, Message } from '../hosts/host.ts';
import { hostNamed } from '../hosts/registry.ts';
import { TURN_ENDED } from '../hosts/support.ts';
import { type Door, proofFile, sessionKey, writeTicket } from './door.ts';
import { pausedUntil } from './pause.ts';
import { decodePayload } from './payload.ts';
import type { Session } from './session.ts';

/** How much longer than the policy's budget a hook waits for the daemon. */
const GRACE_MS = 2000;
const MOST_REPORTED_SESSIONS = 1024;

export interface Address {
  readonly socket: string;
  readonly port: number;
}

/** Whether a call was acted on: `unbound` means that no policy is bound for its session yet. */
export type Reply = { readonly status: 'ok'; readonly body: string } | { readonly status: 'unbound' | 'refused' };

/** A door as this daemon serves it: its secrets, which die with the daemon, and its sessions. */
export class OpenDoor {
  door: Door;
  readonly host: Host;
  /** It starts with the door's id, by which the daemon finds the secret to compare it with. */
  readonly callerSecret: string;
  readonly daemonSecret = randomBytes(16).toString('hex');
  readonly sessions = new Map<string, Session>();
  /** Settles, with the reason, when the launcher must end the agent. */
  readonly mustStop: Promise<string>;
  /** The host's sessions that a launch has heard from lately, oldest first. */
  readonly #reported = new Set<string>();
  #stop: (reason: string) => void = () => {};

  constructor(door: Door) {
    this.door = door;
    this.host = hostNamed(door.adapter);
    this.callerSecret = `${door.id}.${randomBytes(16).toString('hex')}`;
    this.mustStop = new Promise((resolve) => {
      this.#stop = resolve;
    });
  }

  issueTicket({ socket, port }: Address): void {
    const budgetMs = Math.max(0, ...[...this.sessions.values()].map(({ binding }) => binding.longestBudgetMs));
    const { callerSecret, daemonSecret } = this;
    writeTicket(this.door, { socket, callerSecret, daemonSecret, deadlineMs: budgetMs + GRACE_MS }, port);
  }

  /** Throws a Refusal for a payload that cannot be read. */
  async answer(bytes: Buffer, startedAt: number, others: Iterable<OpenDoor>): Promise<Reply> {
    const { door, host } = this;
    const { message, overLimit } = await decodePayload(bytes, door, host);
    if (overLimit) return { status: 'refused' };
    const reply = (outcome: Outcome) => host.encode(message, outcome);
    const { sessionId } = message;
    if (sessionId !== null && door.launch) this.#noteSession(sessionId);
    if (
      sessionId !== null &&
      !door.policy &&
      [...others].some((other) => other.#supersedes(door, sessionId, message))
    ) {
      return ok(reply(NO_OBJECTION).body);
    }
    const session = this.sessions.get(sessionKey(door, message));
    if (!session) return { status: 'unbound' };

    const { call, recheck } = message;
    const outcome =
      this.#weighProof(message, session) ??
      endOfTurn(message, session) ??
      (call ? await session.handle(call, { recheck, startedAt }) : NO_OBJECTION);
    // The session may be resumed without these hooks, and then others must not stand back for them.
    if (call?.event === 'session.end' && !door.launch) session.live = false;
    const { body, instead } = reply(outcome);
    if (instead) session.reportGap(`effect_not_applied.${instead}`, call);
    if (instead === 'end_turn') session.turnMustEnd = true;
    if (instead === 'stop_agent') this.#stop(`${host.title} could not apply the policy's decision to a call.`);
    return ok(body);
  }

  #noteSession(sessionId: string): void {
    this.#reported.add(sessionId);
    const [oldest] = this.#reported;
    if (oldest && this.#reported.size > MOST_REPORTED_SESSIONS) this.#reported.delete(oldest);
  }

  /** One session may have a launch's hooks, the user's and the project's. Only the first of these that is live decides. */
  #supersedes({ adapter, route }: Door, sessionId: string, { call }: Message): boolean {
    if (this.door.adapter !== adapter) return false;
    const outranks = this.door.route === 'installed' && route === 'printed';
    const own = outranks ? this.sessions.get(sessionId) : undefined;
    return this.#reported.has(sessionId) || (own !== undefined && (own.live || call?.event === 'session.end'));
  }

  /** A block, if the agent must not go on. */
  #weighProof({ proof }: Message, session: Session): Outcome | undefined {
    const { door, host } = this;
    if (proof === 'live' && !session.live) {
      session.live = true;
      if (door.launch) writeFileSync(proofFile(door), '', { mode: 0o600 });
    }
    const missing = proof === 'needed' && !session.live && !(door.launch && existsSync(proofFile(door)));
    if (proof !== 'lost' && !missing) return undefined;
    // Standing hooks ask at every prompt, so they close again when the pause ends.
    if (missing && !door.launch && pausedUntil(door.pauseFile)) return undefined;
    const reason = `Reins's hooks ${missing ? 'did not load' : 'were switched off'} in ${host.title}, so the policy is not being enforced.`;
    session.live = false;
    session.reportGap(missing ? 'hooks_not_live' : 'hooks_lost');
    this.#stop(reason);
    return { verdict: 'blocked', reason: `${reason} Run \`reins doctor\`.` };
  }
}

function endOfTurn({ endsBatch }: Message, session: Session): Outcome | undefined {
  if (!endsBatch || !session.turnMustEnd) return undefined;
  session.turnMustEnd = false;
  return { verdict: 'blocked', reason: TURN_ENDED };
}

const ok = (body: unknown): Reply => ({ status: 'ok', body: JSON.stringify(body) });
