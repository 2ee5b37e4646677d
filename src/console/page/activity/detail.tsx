import type { CallRow } from '../../activity/summary.ts';
import { IS_FLEET, read, type Search } from '../api.ts';
import { duration, fullTime, visible } from '../format.ts';
import { Dialog, Facts, Notice, Prose } from '../parts.tsx';
import { href } from '../place.ts';
import { useRemote } from '../remote.ts';
import { Explained, explanationOf, OutcomeBadge, Steps } from '../verdict.tsx';
import { subjectOf } from './calls.tsx';

export function CallDetail({ row, link, onClose }: { row: CallRow; link(filter: Search): string; onClose(): void }) {
  const { id, rule, failure, verdict, event } = row;
  const { data: rules } = useRemote(() => read('rules'), null);
  const explanation = explanationOf(rule, rules);
  const filterBy = (field: string, value: string | null) =>
    value && (
      <a href={link({ [field]: value })} onClick={onClose} title={`Show only this ${field}`}>
        {visible(value)}
      </a>
    );

  return (
    <Dialog title={subjectOf(row)} kind="drawer" onClose={onClose}>
      <p class="lead">
        <OutcomeBadge of={verdict} /> <span class="muted">{fullTime(new Date(row.time))}</span>
      </p>
      {failure && (
        <Notice tone="warn">
          The check failed (<code>{visible(failure)}</code>), and the call was {verdict}.
          {!IS_FLEET && <Prose text=" `reins doctor` looks for the cause." />}
        </Notice>
      )}
      {rule && (
        <section>
          <h3>
            Rule <code>{visible(rule)}</code>
          </h3>
          {explanation && <Explained {...explanation} />}
          {rules && !explanation && event.startsWith('tool.') && (
            <p class="muted">
              This is not a built-in rule. The policy, or the provider of the step below, says what it means.
            </p>
          )}
          {verdict === 'allowed' && event === 'tool.before' && (
            <p class="muted">The rule was only observed, so the call ran.</p>
          )}
          {explanation?.example && <a href={href('playground', { rule })}>Try an example in the playground</a>}
        </section>
      )}
      <section>
        <h3>
          Steps <span class="muted">{duration(row.micros)} in all</span>
        </h3>
        <Steps steps={row.steps} />
      </section>
      <section>
        <h3>Details</h3>
        <Facts
          entries={{
            Event: event,
            Agent: filterBy('agent', row.fleetAgent ?? row.agent),
            Project: filterBy('project', row.project),
            Session: filterBy('session', row.session),
            Tool: filterBy('tool', row.tool),
            Call: row.call,
            Policy: row.revision?.slice(0, 12),
            Row: id,
          }}
        />
      </section>
      <p class="muted">
        The audit holds no commands or results.
        {!IS_FLEET && row.tool && (
          <Prose text={` \`reins audit show ${id}\` looks for this call in the agent's own transcript.`} />
        )}
      </p>
    </Dialog>
  );
}
