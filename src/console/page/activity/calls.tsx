import type { CallRow } from '../../activity/summary.ts';
import { IS_FLEET } from '../api.ts';
import { duration, lastName, moment, visible } from '../format.ts';
import { Table } from '../parts.tsx';
import { OutcomeBadge } from '../verdict.tsx';

/** The tool, or the event where that says more. */
export function subjectOf({ event, tool }: CallRow): string {
  if (event === 'tool.before' && tool) return visible(tool);
  return visible(event === 'tool.after' && tool ? `${tool} result` : event);
}

/** The arrow keys go from row to row. */
function step(event: KeyboardEvent): void {
  const row = (event.currentTarget as Element).closest('tr');
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector('button')?.focus();
}

export function Calls({ rows, onOpen }: { rows: readonly CallRow[]; onOpen(row: CallRow): void }) {
  return (
    <Table
      kind="calls rows"
      headings={['Time', 'Verdict', 'Tool', '~Rule', '~Agent', IS_FLEET ? '~Session' : '~Project', '~>Took']}
    >
      {rows.map((row) => {
        const why = visible(row.rule ?? row.failure ?? '');
        return (
          <tr key={row.hash}>
            <td>
              <button type="button" class="cover" onClick={() => onOpen(row)} onKeyDown={step}>
                {moment(row.time)}
              </button>
            </td>
            <td>
              <OutcomeBadge of={row.failure ? 'failed' : row.verdict} />
            </td>
            <td>
              {subjectOf(row)}
              <div class="narrow mono muted">{why}</div>
            </td>
            <td class="wide mono">{why}</td>
            <td class="wide">{visible(row.fleetAgent ?? row.agent ?? '')}</td>
            <td class="wide">{visible(IS_FLEET ? (row.session ?? '') : lastName(row.project ?? ''))}</td>
            <td class="wide number muted">{row.micros > 0 && duration(row.micros)}</td>
          </tr>
        );
      })}
    </Table>
  );
}
