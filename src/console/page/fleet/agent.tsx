import { useState } from 'preact/hooks';
import { allPages, labelOf } from '../../../fleet/rest.ts';
import type { configurationView, namespaceView, View } from '../../../fleet/views.ts';
import { get, post, RequestFailure } from '../api.ts';
import { visible } from '../format.ts';
import { Card, Facts, Loaded, Notice, PageHead, Prose } from '../parts.tsx';
import { href } from '../place.ts';
import { type Remote, useRemote } from '../remote.ts';
import { type Change, Confirm } from './confirm.tsx';
import { Difference, isSame, type Revision } from './difference.tsx';
import { Logs } from './logs.tsx';
import { type Deployment, Revisions } from './revisions.tsx';
import { type Agent, LivePolicy, StateBadge } from './state.tsx';

interface Props {
  /** The Namespace's path. */
  readonly base: string;
  readonly id: string;
  /** Undefined until it is known. */
  readonly mayWrite?: boolean;
}

async function standingOf(base: string, path: string) {
  const [{ data: agent }, { data: namespace }, deployments] = await Promise.all([
    get<Agent>(path),
    get<View<typeof namespaceView>>(base),
    allPages<Deployment>(get, `${path}/deployments`),
  ]);
  const { data: configuration } = await get<View<typeof configurationView>>(
    `${base}/configurations/${agent.configurationId}`,
  );
  return { agent: { ...agent, namespace: namespace.name }, deployments, configuration };
}
type Standing = Awaited<ReturnType<typeof standingOf>>;

export function AgentPage({ base, id, mayWrite }: Props) {
  const path = `${base}/agents/${id}`;
  const standing = useRemote(() => standingOf(base, path), path, { everyMs: 1500 });
  return (
    <>
      <a class="back" href={href('fleet')}>
        ← All Agents
      </a>
      <Loaded remote={standing} what="the Agent">
        {(data) => <AgentView {...data} path={path} mayWrite={mayWrite} onChanged={standing.reload} />}
      </Loaded>
    </>
  );
}

function AgentView(props: Standing & { path: string; mayWrite?: boolean; onChanged(): void }) {
  const { agent, configuration, deployments, path, mayWrite, onChanged } = props;
  const [change, propose] = useState<Change>();
  const { runtime, policyFailure } = agent;
  const name = visible(agent.name);
  // A refusal is audited, so this asks again only when something has changed, or when a person says so.
  const draft = useRemote(
    async () => (mayWrite ? post<Revision>(`${path}/deploy?dryRun=true`) : undefined),
    [mayWrite, agent.generation, agent.status, configuration.generation],
  );
  const revisions = useRemote(() => allPages<Revision>(get, `${path}/revisions`), deployments.length);
  const active = revisions.data?.find(({ id }) => id === agent.activeRevisionId);
  const next = draft.isStale || draft.failure ? undefined : draft.data;
  const downtime = runtime.state === 'stopped' ? 'The Agent starts.' : 'The Agent is down while it is replaced.';

  const deploy = (revision: Revision) =>
    propose({
      verb: 'Deploy',
      title: `Deploy ${name}?`,
      text: `${downtime} It takes the newest policy and Secrets.`,
      shown: active && <Difference from={active} to={revision} />,
      path: `${path}/deploy`,
    });
  const rollBack = (revision: Revision) =>
    propose({
      verb: 'Roll back',
      title: `Roll ${name} back to revision ${revision.revision}?`,
      text: `${downtime} Its Configuration stays as it is, so the next deploy undoes this.`,
      shown: active && <Difference from={active} to={revision} />,
      path: `${path}/rollback`,
      body: { revision: revision.revision },
    });
  const stop = () =>
    propose({
      verb: 'Stop',
      title: `Stop ${name}?`,
      text: 'Its revisions, state and workspace stay.',
      path: `${path}/stop`,
    });

  return (
    <>
      <PageHead
        title={
          <>
            {name} <StateBadge agent={agent} />
          </>
        }
      >
        <a href={href('activity', { agent: labelOf(agent) })}>Its calls</a>
        <button type="button" disabled={!mayWrite || agent.desiredRuntimeState === 'stopped'} onClick={stop}>
          Stop
        </button>
        <button type="button" class="primary" disabled={!next} onClick={() => next && deploy(next)}>
          Deploy
        </button>
      </PageHead>
      {mayWrite === false && (
        <Notice tone="plain">This key may only read, so it cannot deploy, stop or roll back.</Notice>
      )}
      <Held draft={draft} />
      {runtime.error && (
        <Notice tone={runtime.state === 'failing' ? 'bad' : 'warn'}>
          <Prose text={runtime.error.message} />
        </Notice>
      )}
      {policyFailure && (
        <Notice tone="bad">
          Version {policyFailure.policy.version} of its policy did not load, so it keeps the one that it had.{' '}
          <Prose text={policyFailure.message} />
        </Notice>
      )}
      <div class="card inset">
        <Facts
          kind="across"
          entries={{
            Namespace: agent.namespace,
            Revision: runtime.revision ?? '–',
            'Live policy': <LivePolicy agent={agent} />,
            Configuration: `${configuration.name ?? configuration.id}, generation ${configuration.generation}`,
            Restarts: runtime.restarts,
            Endpoint: runtime.endpoint,
          }}
        />
      </div>
      {next && active && !isSame(active, next) && (
        <Card title="Not deployed yet">
          <div class="inset">
            <Difference from={active} to={next} />
          </div>
        </Card>
      )}
      <Revisions
        revisions={revisions}
        deployments={deployments}
        agent={agent}
        onRollBack={mayWrite ? rollBack : undefined}
      />
      <Logs path={path} />
      {change && <Confirm {...change} onSent={onChanged} onClose={() => propose(undefined)} />}
    </>
  );
}

function Held({ draft: { failure, reload } }: { draft: Remote<unknown> }) {
  if (!failure) return null;
  const details = failure instanceof RequestFailure ? failure.details : [];
  return (
    <Notice tone="warn">
      <div class="held">
        <div>
          <strong>Deploy is held.</strong>
          {(details.length > 0 ? details : [failure]).map(({ message }) => (
            <p key={message}>
              <Prose text={message} />
            </p>
          ))}
        </div>
        <button type="button" onClick={reload}>
          Check again
        </button>
      </div>
    </Notice>
  );
}
