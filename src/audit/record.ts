import { hash } from 'node:crypto';
import type { Verdict } from './verdicts.ts';

/** One event. Metadata only: no command, path from a tool's input, result, reason text or config value. */
export interface AuditEntry {
  /** Milliseconds since 1970. */
  readonly time: number;
  /** An AW event, or what a person did: `reins.allow`, `reins.pause`, `reins.reload`. */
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
  /** Counts from 1 with no gaps. */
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
