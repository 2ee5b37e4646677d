// Decisions as OpenTelemetry traces and metrics. They are read back from the audit, so a hook does nothing for them.
import { setImmediate as breathe } from 'node:timers/promises';
import { AuditReader } from '../audit/reader.ts';
import type { AuditRow } from '../audit/record.ts';
import type { StepRecord } from '../engine/decision.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';

/** A hook that comes meanwhile waits for at most this many. */
const ROWS_AT_A_TIME = 10;
/** In seconds. The SDK's own begin at 5, and a decision takes less than a thousandth of that. */
const DURATION_BOUNDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10];

export class DecisionExport {
  readonly #reader: AuditReader;
  readonly #telemetry: Telemetry;
  #cursor: number;
  #work = Promise.resolve();

  /** It starts after the rows that are there now. */
  constructor(stateDir: string, telemetry: Telemetry) {
    this.#reader = new AuditReader(stateDir);
    this.#telemetry = telemetry;
    this.#cursor = this.#reader.idBeforeNewest({}, 0);
  }

  /** Hands the new rows to the SDK, which sends them in its own time. */
  catchUp(): Promise<void> {
    const next = async () => {
      for (const row of this.#reader.rows({}, this.#cursor)) {
        this.#cursor = row.id;
        record(row, this.#telemetry);
        if (row.id % ROWS_AT_A_TIME === 0) await breathe();
      }
    };
    this.#work = this.#work.then(next, next);
    return this.#work;
  }
}

/** The project is left out, since it is a path. */
function record(row: AuditRow, telemetry: Telemetry): void {
  const attributes = {
    'reins.event': row.event,
    'reins.verdict': row.verdict,
    'reins.rule': row.event.startsWith('reins.') ? undefined : (row.rule ?? undefined),
    'reins.adapter': row.adapter ?? undefined,
    'gen_ai.agent.name': row.agent ?? undefined,
    'gen_ai.tool.name': row.tool ?? undefined,
    'error.type': row.failure ?? undefined,
  };
  telemetry.count('reins.decisions', 1, attributes);
  const kind = { 'reins.event': row.event, 'reins.adapter': attributes['reins.adapter'] };
  telemetry.measure('reins.decision.duration', row.micros / 1e6, 's', kind, DURATION_BOUNDS);

  const particulars = {
    'reins.rule': row.rule ?? undefined,
    'reins.audit.id': row.id,
    'reins.policy.revision': row.revision ?? undefined,
    'gen_ai.conversation.id': row.session ?? undefined,
    'gen_ai.tool.call.id': row.tool ? (row.call ?? undefined) : undefined,
  };
  let at = row.time - row.micros / 1000;
  const span = telemetry.span([row.event, row.tool].join(' ').trim(), { ...attributes, ...particulars }, at);
  // The audit has each step's length, and they ran one after another.
  for (const step of JSON.parse(row.steps) as StepRecord[]) {
    if (step.status === 'skipped') continue;
    const child = span.child(`step ${step.id}`, { 'reins.provider': step.provider }, at);
    at += step.micros / 1000;
    child.end({}, step.failure, at);
  }
  span.end({}, row.failure ?? undefined, row.time);
}
