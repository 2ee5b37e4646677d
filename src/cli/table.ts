import { visible } from '../diagnostics/render.ts';

/** One line of a table. Cells are shown as text, whatever control characters they hold. */
export function formatRow(cells: readonly string[], widths: readonly number[]): string {
  return cells
    .map((cell, column) => visible(cell).padEnd(widths[column] ?? 0))
    .join('  ')
    .trimEnd();
}

export function printTable(heading: readonly string[], rows: readonly (readonly string[])[]): void {
  const all = [heading, ...rows];
  const widths = heading.map((_, column) =>
    all.reduce((width, row) => Math.max(width, visible(row[column] ?? '').length), 0),
  );
  console.log(all.map((row) => formatRow(row, widths)).join('\n'));
}
