import { basename } from 'node:path';
import type { AuditRow } from '../audit/record.ts';
import { formatRow } from './table.ts';

/** Fixed, so that rows can be printed as they come. */
const WIDTHS = [6, 19, 9, 14, 16, 10, 9, 7];

export const AUDIT_HEADING = formatRow(
  ['ID', 'TIME', 'AGENT', 'PROJECT', 'EVENT', 'TOOL', 'VERDICT', 'MS', 'RULE'],
  WIDTHS,
);

/** Local time, in a form that sorts. */
export function formatTime(time: number): string {
  return new Date(time).toLocaleString('sv');
}

export function formatAuditRow({
  id,
  time,
  agent,
  project,
  event,
  tool,
  verdict,
  micros,
  rule,
  failure,
}: AuditRow): string {
  const why = [rule, failure && `failed: ${failure}`].filter(Boolean).join(', ');
  const cells = [String(id), formatTime(time), agent ?? '', basename(project ?? ''), event, tool ?? '', verdict];
  return formatRow([...cells, (micros / 1000).toFixed(2), why], WIDTHS);
}
