import { useState } from 'preact/hooks';
import type { deploymentView, View } from '../../../fleet/views.ts';
import { capital, dayAndMinute } from '../format.ts';
import { Badge, Card, Empty, Loaded, Prose } from '../parts.tsx';
import type { Remote } from '../remote.ts';
import { Difference, type Revision } from './difference.tsx';
import type { Agent } from './state.tsx';

export type Deployment = View<typeof deploymentView>;

interface Props {
  readonly agent: Agent;
  readonly revisions: Remote<Revision[]>;
  readonly deployments: readonly Deployment[];
  onRollBack?(revision: Revision): void;
}

const AT_A_TIME = 10;

export function Revisions({ agent, revisions, deployments, onRollBack }: Props) {
  const [most, setMost] = useState(AT_A_TIME);
  return (
    <Card title="Revisions">
      <Loaded remote={revisions} what="the revisions">
        {(all) => (
          <>
            {all.length === 0 && <Empty title="It has never been deployed" text="Deploy makes its first revision." />}
            <ol class="revisions">
              {all
                .map((revision, at) => ({ revision, previous: all[at - 1] }))
                .slice(-most)
                .reverse()
                .map(({ revision, previous }) => (
                  <Entry
                    key={revision.id}
                    {...{ revision, previous, onRollBack }}
                    deployment={deployments.find(({ deploymentId }) => deploymentId === revision.id)}
                    isActive={revision.id === agent.activeRevisionId}
                  />
                ))}
            </ol>
            {all.length > most && (
              <div class="pager">
                <button type="button" onClick={() => setMost(most + AT_A_TIME)}>
                  Show older
                </button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

type EntryProps = Pick<Props, 'onRollBack'> & {
  revision: Revision;
  previous?: Revision;
  deployment?: Deployment;
  isActive: boolean;
};

function Entry({ revision, previous, deployment, isActive, onRollBack }: EntryProps) {
  const [isOpen, setOpen] = useState(false);
  const { status, progress = 'queued', error, warnings = [] } = deployment ?? {};
  const number = revision.revision;
  return (
    <li>
      <div class="revision">
        <strong>Revision {number}</strong>
        {isActive && <Badge tone="good">Active</Badge>}
        {!isActive && status === 'succeeded' && <Badge tone="plain">Served</Badge>}
        {status === 'failed' && <Badge tone="bad">Failed</Badge>}
        {progress !== 'done' && <Badge tone="info">{capital(progress)}</Badge>}
        <span class="muted">
          {dayAndMinute(new Date(revision.createdAt))}
          {revision.rollbackOf && ` · a copy of ${revision.rollbackOf}`}
        </span>
        <div class="controls">
          {onRollBack && !isActive && status === 'succeeded' && (
            <button type="button" aria-label={`Roll back to revision ${number}`} onClick={() => onRollBack(revision)}>
              Roll back
            </button>
          )}
          <button
            type="button"
            aria-label={`Changes in revision ${number}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            Changes
          </button>
        </div>
      </div>
      {[...(error ? [error.message] : []), ...warnings].map((text) => (
        <p key={text} class="muted">
          <Prose text={text} />
        </p>
      ))}
      {isOpen && <Difference from={previous} to={revision} />}
    </li>
  );
}
