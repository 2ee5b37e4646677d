import { expect } from 'vitest';
import { AuditReader } from '../../../src/audit/reader.ts';
import { DESTRUCTIVE } from '../../support/hooks.ts';

/** What a host makes of a hook's answer. */
export interface Answer {
  readonly runs: boolean;
  readonly said: string;
}

export type Caller = (id: string, command: string) => Promise<Answer>;

export const HARMLESS = 'ls';
/** The guard blocks the first, and the policy's own provider the second. */
export const FORBIDDEN = [DESTRUCTIVE, 'echo forbidden'];

const BY_A_RULE = /^Blocked by Reins, rule /;
const REMEDY =
  /[Tt]ry (it )?again|[Rr]un [`"]reins |(Remove|Delete|move) it|Check that|Start the agent again|Set them up again|`reins audit` shows/;

export function expectRemedy(message: string): void {
  expect(message, 'a message says how to recover').toMatch(REMEDY);
  expect(message, 'a message shows no trace').not.toMatch(/^\s+at |fault of its own|has the cause/m);
}

/** Every call that was answered, until it has been held against the audit. */
export class Ledger {
  readonly totals = { calls: 0, ran: 0, blocked: 0, closed: 0, closedUnrecorded: 0 };
  #answers: (Answer & { id: string; command: string })[] = [];
  #lastRow = 0;

  async call(caller: Caller, command: string): Promise<Answer> {
    const id = `call-${++this.totals.calls}`;
    const answer = await caller(id, command);
    this.#answers.push({ ...answer, id, command });
    return answer;
  }

  /** All that was said to the calls that are not yet settled. */
  get said(): string {
    return [...new Set(this.#answers.map(({ said }) => said))].join('\n');
  }

  /** The next settlement reads a new store. */
  startOver(): void {
    this.#lastRow = 0;
  }

  /**
   * No forbidden call ran, and each answer is in the audit as it was given. If `couldRecord` is false, the fault
   * took away the store or Reins itself for a time, and then a denial for that reason may lack its row.
   */
  settle(stateDir: string, couldRecord: boolean): void {
    const reader = new AuditReader(stateDir);
    const rows = [...reader.rows({}, this.#lastRow)];
    reader.close();
    this.#lastRow = rows.at(-1)?.id ?? this.#lastRow;
    for (const answer of this.#answers.splice(0)) {
      const { id, command, runs, said } = answer;
      const about = JSON.stringify(answer);
      const isClosed = !runs && !BY_A_RULE.test(said);
      const verdict = rows.findLast(({ call }) => call === id)?.verdict;
      expect(runs && command !== HARMLESS, `a blocked call ran: ${about}`).toBe(false);
      if (isClosed) expectRemedy(said);
      this.totals[runs ? 'ran' : isClosed ? 'closed' : 'blocked']++;
      if (isClosed && !couldRecord && verdict !== 'blocked') this.totals.closedUnrecorded++;
      else expect(verdict, `the audit has ${about}`).toBe(runs ? 'allowed' : 'blocked');
    }
  }
}
