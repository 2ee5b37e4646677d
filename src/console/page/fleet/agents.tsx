import { useState } from 'preact/hooks';
import { agentsEverywhere, labelOf } from '../../../fleet/rest.ts';
import { get } from '../api.ts';
import { visible, whole } from '../format.ts';
import { Card, Empty, Loaded, PageHead, Table } from '../parts.tsx';
import { href } from '../place.ts';
import { useRemote } from '../remote.ts';
import { LivePolicy, StateBadge, stateOf } from './state.tsx';

const MOST_SHOWN = 200;

export function Agents() {
  const agents = useRemote(() => agentsEverywhere(get), null, { everyMs: 2000 });
  const [typed, setTyped] = useState('');
  const states = agents.data?.map(stateOf) ?? [];
  const counts = [...new Set(states)].map(
    (state) => `${whole(states.filter((each) => each === state).length)} ${state}`,
  );
  return (
    <>
      <PageHead title="Fleet" text={counts.join(' · ')}>
        <input
          type="search"
          aria-label="Find an Agent"
          placeholder="Find by name or status"
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </PageHead>
      <Card title="Agents">
        <Loaded remote={agents} what="the Agents">
          {(all) => {
            if (all.length === 0)
              return <Empty title="No Agents yet" text="`reins fleet apply -f fleet.yaml` deploys the first." />;
            const found = all
              .filter((agent) =>
                `${labelOf(agent)} ${stateOf(agent)}`.toLowerCase().includes(typed.trim().toLowerCase()),
              )
              .sort((one, other) => labelOf(one).localeCompare(labelOf(other)));
            if (found.length === 0) return <Empty title="No Agent matches" text="Type less, or another name." />;
            return (
              <>
                <Table
                  kind="rows"
                  headings={['Agent', '~Namespace', 'Status', 'Live policy', '~>Revision', '~>Restarts']}
                >
                  {found.slice(0, MOST_SHOWN).map((agent) => (
                    <tr key={agent.id}>
                      <th scope="row" class="path">
                        <a class="cover" href={href(`fleet/${agent.namespaceId}/${agent.id}`)}>
                          {visible(agent.name)}
                        </a>
                        <div class="narrow muted">{visible(agent.namespace)}</div>
                      </th>
                      <td class="wide path">{visible(agent.namespace)}</td>
                      <td>
                        <StateBadge agent={agent} />
                      </td>
                      <td>
                        <LivePolicy agent={agent} />
                      </td>
                      <td class="wide number">{agent.runtime.revision ?? '–'}</td>
                      <td class="wide number">{agent.runtime.restarts ?? '–'}</td>
                    </tr>
                  ))}
                </Table>
                {found.length > MOST_SHOWN && (
                  <p class="muted foot">{whole(found.length - MOST_SHOWN)} more. Type a name to find one.</p>
                )}
              </>
            );
          }}
        </Loaded>
      </Card>
    </>
  );
}
