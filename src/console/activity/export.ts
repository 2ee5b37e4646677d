import { setImmediate as breathe } from 'node:timers/promises';
import { ENTRY_FIELDS } from '../../audit/record.ts';
import type { CallRow, Records } from './summary.ts';
import type { Selection } from './tally.ts';

const ROWS_AT_A_TIME = 500;
const COLUMNS = ['id', ...ENTRY_FIELDS, 'hash'] as const;

/** Where a spreadsheet could start a formula: at a cell's start, or after what some take for the end of one. */
const FORMULA_START = /(^|[;\t\r\n])(?=[^\S\t\r\n]*"*[=+\-@＝＋－＠])/g;

function csvCell(value: unknown): string {
  if (value === null || typeof value === 'number') return String(value ?? '');
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return `"${text.replace(FORMULA_START, "$1'").replaceAll('"', '""')}"`;
}

export const MEDIA_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv' } as const;

/** Every row that matches now, oldest first. */
export async function* exportRows(records: Records, selection: Selection, format: keyof typeof MEDIA_TYPES) {
  const columns = records.isFleet ? (['fleetAgent', ...COLUMNS] as const) : COLUMNS;
  const line = (row: CallRow) =>
    format === 'csv' ? `${columns.map((column) => csvCell(row[column]))}\r\n` : `${JSON.stringify(row)}\n`;
  const ids = records.tally.newest(selection, Number.POSITIVE_INFINITY).reverse();
  // Without the byte order mark, Excel reads the file in the system's old code page.
  if (format === 'csv') yield Buffer.from(`\uFEFF${columns}\r\n`);
  for (let at = 0; at < ids.length; at += ROWS_AT_A_TIME) {
    yield Buffer.from(
      records
        .rows(ids.slice(at, at + ROWS_AT_A_TIME))
        .map(line)
        .join(''),
    );
    await breathe();
  }
}
