import type { Replies } from '../../app.ts';
import { duration, visible, whole } from '../format.ts';
import { Card, Table } from '../parts.tsx';

export function TopRules({ rules, link }: { rules: Replies['activity']['rules']; link(rule: string): string }) {
  const most = rules[0]?.count ?? 1;
  return (
    <Card title="Rules that fire most">
      {rules.length === 0 && <p class="muted inset">No rule fired in this time.</p>}
      <ol class="ranking">
        {rules.map(({ rule, count }) => (
          <li key={rule}>
            <a href={link(rule)}>
              <i style={{ width: `${(100 * count) / most}%` }} />
              <span class="mono">{visible(rule)}</span> <span class="number">{whole(count)}</span>
            </a>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function TimeAdded({ before, after }: Replies['activity']['micros']) {
  return (
    <Card title="Time added per call">
      <Table headings={['To check', '>Median', '>95%', '>Slowest']} kind="compact">
        {Object.entries({ 'The call': before, 'Its result': after }).map(([name, times]) => (
          <tr key={name} title={times && `Of the newest ${whole(times.rows)}`}>
            <th scope="row">{name}</th>
            {(['median', 'p95', 'slowest'] as const).map((which) => (
              <td key={which} class="number">
                {times ? duration(times[which]) : '–'}
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </Card>
  );
}
