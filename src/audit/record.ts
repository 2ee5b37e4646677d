import { hash } from 'node:crypto';
import type { StepRecord } from '../engine/decision.ts';
import type { Verdict } from './verdicts.ts';

/** One event. Metadata only: no command, path from a tool's input, result, reason text or config value. */
export interface AuditEntry {
  /** Milliseconds since 1970. */
  readonly time: number;
  /** An AW event, or what a person did: `reins.allow`, `reins.pause`, `reins.reload`, `reins.retain`; or `reins.prune`. */
  readonly event: string;
  readonly verdict: Verdict;
  readonly agent: string | null;
  readonly adapter: string | null;
  readonly project: string | null;
  readonly launch: string | null;
  readonly session: string | null;
  readonly call: string | null;
  /** The host's name for the tool. */
  readonly tool: string | null;
  readonly rule: string | null;
  readonly failure: string | null;
  /** The time taken to decide. */
  readonly micros: number;
  /** The policy's SHA-256. */
  readonly revision: string | null;
  /** JSON: a list of step records. */
  readonly steps: string;
}

export interface AuditRow extends AuditEntry {
  /** Counts from 1 with no gaps, though retention may have removed the first rows. */
  readonly id: number;
  readonly hash: string;
}

/** The order is part of the stored format, since the hash covers the fields in it. */
export const ENTRY_FIELDS = [
  'time',
  'event',
  'verdict',
  'agent',
  'adapter',
  'project',
  'launch',
  'session',
  'call',
  'tool',
  'rule',
  'failure',
  'micros',
  'revision',
  'steps',
] as const satisfies readonly (keyof AuditEntry)[];

export type StoredValue = string | number | null;

/** The hash before the first row. */
export const CHAIN_START = '';

export function chainHash(previous: string, id: number, values: readonly StoredValue[]): string {
  return hash('sha256', JSON.stringify([previous, id, values]));
}

/** A place in the chain. */
export type Link = Pick<AuditRow, 'id' | 'hash'>;

/** Whether the row is unchanged, and the next after `previous`. */
export function follows(row: AuditRow, previous: Link): boolean {
  const values = ENTRY_FIELDS.map((field) => row[field]);
  return row.id === previous.id + 1 && row.hash === chainHash(previous.hash, row.id, values);
}

/** Says, in the chain itself, that retention removes the rows up to the one whose id and hash are its `call` and `revision`. */
export const PRUNE_EVENT = 'reins.prune';

/** A row as programs get it. */
export function auditRowJson(row: AuditRow) {
  return { ...row, time: new Date(row.time).toISOString(), steps: JSON.parse(row.steps) as StepRecord[] };
}
