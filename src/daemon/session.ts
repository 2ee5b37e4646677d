import { isDeepStrictEqual } from 'node:util';
import type { AuditWriter, NewEntry } from '../audit/writer.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { Call, ToolCall } from '../engine/call.ts';
import { closedOutcome, NO_OBJECTION, type Outcome } from '../engine/decision.ts';
import type { JsonObject } from '../engine/json.ts';
import type { EventName } from '../engine/vocabulary.ts';
import { identify } from './audit-entry.ts';
import type { Binding } from './binding.ts';
import type { Grants } from './grants.ts';
import { logFault } from './own-fault.ts';
import { pausedUntil } from './pause.ts';

export interface Services {
  readonly audit: AuditWriter;
  readonly grants: Grants;
}

/** Audited whether or not the policy has steps for them. */
const ALWAYS_AUDITED: ReadonlySet<EventName> = new Set([
  'tool.before',
  'tool.after',
  'runtime.observed',
  'runtime.exited',
  'coverage.changed',
]);

const MOST_CALLS_UNDER_WAY = 64;

/** One launch, or one session of standing hooks: it decides and audits calls under its current binding. */
export class Session {
  binding: Binding;
  /** Whether the enforcing hooks have shown that they run. */
  live = false;
  /** A result could not be hidden, and the model must not be asked again in this turn. */
  turnMustEnd = false;
  lastUsedAt = Date.now();
  readonly #services: Services;
  readonly #pauseFile: string;
  /** What each call that was let through would do, by its id, until its result comes. */
  readonly #passed = new Map<string, ToolCall['intent']>();
  /** The host's session that ended last. Some hosts say so several times. */
  #ended: string | null | undefined;

  constructor(binding: Binding, services: Services, pauseFile: string) {
    this.binding = binding;
    this.#services = services;
    this.#pauseFile = pauseFile;
  }

  /** The outcome is in the audit by the time it is given; if it cannot be stored, the outcome is the closed one. */
  async handle(call: Call, options: { recheck?: boolean; startedAt?: number; rule?: string } = {}): Promise<Outcome> {
    const { recheck, startedAt = performance.now() } = options;
    const { binding } = this;
    const { scene, engine } = binding;
    const { audit, grants } = this.#services;
    this.lastUsedAt = Date.now();
    if (call.event === 'session.start') this.#ended = undefined;
    if (call.event === 'session.end') {
      if (this.#ended === call.sessionId) return NO_OBJECTION;
      this.#ended = call.sessionId;
    }
    if (!ALWAYS_AUDITED.has(call.event) && !engine.plan.events.has(call.event)) return NO_OBJECTION;

    const paused = pausedUntil(this.#pauseFile) !== undefined;
    const decision = paused
      ? undefined
      : await binding.decide(call, { startedAt, recheck, isGranted: grants.judge(scene, call) });
    const entry: NewEntry = {
      ...identify(scene, call),
      verdict: decision?.outcome.verdict ?? 'paused',
      rule: options.rule ?? decision?.rule,
      failure: decision?.failure,
      micros: Math.round((performance.now() - startedAt) * 1000),
      revision: engine.plan.revision,
      steps: decision && JSON.stringify(decision.steps),
    };
    try {
      audit.append(entry);
    } catch (failure) {
      if (!(failure instanceof Refusal)) throw failure;
      const closed = decision ? closedOutcome(engine.plan, scene.adapter, call, failure.message) : NO_OBJECTION;
      // A step that may only report leaves nothing to close, and what it decided still stands.
      if (closed.verdict === 'allowed') {
        audit.hold(entry);
        return decision?.outcome ?? NO_OBJECTION;
      }
      audit.hold({ ...entry, verdict: closed.verdict, rule: null, failure: 'audit_unusable' });
      return closed;
    }
    if (!decision) return NO_OBJECTION;

    const { outcome, blocks } = decision;
    this.#followInput(call, outcome, recheck);
    if (outcome.verdict !== 'blocked') return outcome;
    const id = grants.remember(scene, call, blocks);
    const offer = `If this exact call is what the user wants, they can run \`reins allow ${id}\` in their own terminal; then try it again.`;
    return id ? { verdict: 'blocked', reason: `${outcome.reason}\n${offer}` } : outcome;
  }

  /** An event of which Reins itself is the source. */
  async announce(event: EventName, native: JsonObject, sessionId: string | null = null, rule?: string): Promise<void> {
    await this.handle({ event, sessionId, cwd: this.binding.scene.directory, native }, { rule });
  }

  /** Reports a gap in enforcement, off the path of the call that showed it. */
  reportGap(reason: string, call?: Call): void {
    const native = { reason, tool: call?.tool?.nativeName ?? null, call_id: call?.tool?.callId ?? null };
    this.announce('coverage.changed', native, call?.sessionId, reason).catch(logFault);
  }

  /** Notices when what runs is not what was checked, because another hook rewrote it. */
  #followInput(call: Call, outcome: Outcome, recheck = false): void {
    const { tool } = call;
    if (!tool?.callId) return;
    if (call.event === 'tool.before') {
      if (recheck && !isDeepStrictEqual(this.#passed.get(tool.callId), tool.intent))
        this.reportGap('input_changed', call);
      if (outcome.verdict === 'blocked') return;
      const { interpret } = this.binding.engine;
      this.#passed.set(
        tool.callId,
        outcome.verdict === 'rewritten' ? interpret(tool.nativeName, outcome.input) : tool.intent,
      );
      const [oldest] = this.#passed.keys();
      if (oldest && this.#passed.size > MOST_CALLS_UNDER_WAY) this.#passed.delete(oldest);
    } else if (call.event === 'tool.after') {
      const passed = this.#passed.get(tool.callId);
      this.#passed.delete(tool.callId);
      if (passed && !isDeepStrictEqual(passed, tool.intent)) this.reportGap('input_changed', call);
    }
  }
}
