import type { Route } from '../../hosts/host.ts';
import type { Replies } from '../app.ts';
import { IS_FLEET, read, type Search } from './api.ts';
import { capital, visible } from './format.ts';
import { Badge, Card, Empty, Loaded, PageHead, Prose, Scroller, Select, Table, Toggle } from './parts.tsx';
import { go } from './place.ts';
import { PolicyChoice } from './policy-choice.tsx';
import { useRemote } from './remote.ts';

type HostRow = Replies['coverage']['hosts'][number];
type Cell = HostRow['cells'][number];

const ROUTES: Record<Route, string> = {
  launched: 'reins run',
  installed: 'reins install',
  printed: 'reins hook',
  dedicated: 'a dedicated Agent',
};
const ROUTE_CHOICES: readonly (readonly [Route, string])[] = IS_FLEET
  ? [
      ['launched', 'Embedded OpenClaw'],
      ['dedicated', 'Dedicated Codex'],
    ]
  : (['launched', 'installed', 'printed'] as const).map((each) => [each, `Through ${ROUTES[each]}`]);
const LEVELS = { full: 'Yes', partial: 'Partly', none: 'No' };
const HOOKS = {
  live: () => <Badge tone="good">Live</Badge>,
  heard: () => <Badge tone="plain">Has called</Badge>,
  not_live: () => <Badge tone="warn">Not live</Badge>,
};

export function Coverage({ search }: { search: Search }) {
  const { policy, route, all } = search;
  const coverage = useRemote(() => read('coverage', { policy, route }), [policy, route], { everyMs: 10_000 });
  const change = (more: Search) => go('coverage', { ...search, ...more });
  const source = coverage.data?.policy;
  const name = source && (source.revision ? `the policy ${source.file ?? source.name}` : 'the default policy');
  return (
    <>
      <PageHead title="Coverage" text={`What each agent lets Reins enforce${name ? `, under ${visible(name)}` : ''}.`}>
        {IS_FLEET && <PolicyChoice value={policy} onChoose={(id) => change({ policy: id })} />}
        <Select label="Route" value={route} options={ROUTE_CHOICES} onChoose={(each) => change({ route: each })} />
      </PageHead>
      <Running />
      <Loaded remote={coverage} what="the policy">
        {({ hosts }) => (
          <>
            <Card
              title="Hosts"
              aside={
                <Toggle isOn={!!all} onToggle={(isOn) => change({ all: isOn ? 'yes' : undefined })}>
                  Also what the policy does not use
                </Toggle>
              }
            >
              <Matrix hosts={hosts} showsAll={!!all} />
            </Card>
            <Holes hosts={hosts} showsAll={!!all} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Running() {
  const running = useRemote(() => read('running'), null, { everyMs: 2000 });
  const help = IS_FLEET ? 'Deploy one from the Fleet page.' : 'Start one with `reins run claude`.';
  return (
    <Card title="Running agents">
      <Loaded remote={running} what="the agents">
        {(agents) =>
          agents.length === 0 ? (
            <Empty title="No agent is running" text={help} />
          ) : (
            <Table headings={['Agent', 'Hooks', '~Through', IS_FLEET ? 'Namespace' : 'Directory', '~Policy']}>
              {agents.map(({ name, hooks, route, place, policy }, at) => (
                <tr key={at}>
                  <th scope="row">{visible(name)}</th>
                  <td>{HOOKS[hooks]()}</td>
                  <td class="wide mono">{ROUTES[route]}</td>
                  <td class="path">{visible(place)}</td>
                  <td class="wide path">{visible(policy)}</td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loaded>
    </Card>
  );
}

const isRefused = ({ findings }: HostRow) => findings.some(({ severity }) => severity === 'error');

function Standing({ host }: { host: HostRow }) {
  const used = host.cells.filter(({ isUsed }) => isUsed);
  if (isRefused(host)) return <Badge tone="bad">Refused</Badge>;
  if (used.some(({ verified, level }) => !verified && level !== 'none')) return <Badge tone="plain">Unverified</Badge>;
  const hasHoles = host.findings.length > 0 || used.some(({ level }) => level !== 'full');
  return hasHoles ? <Badge tone="warn">Has holes</Badge> : <Badge tone="good">Covered</Badge>;
}

interface Hosts {
  readonly hosts: readonly HostRow[];
  readonly showsAll: boolean;
}

function Matrix({ hosts, showsAll }: Hosts) {
  const used = new Set(hosts.flatMap(({ cells }) => cells.filter(({ isUsed }) => isUsed).map(({ name }) => name)));
  const shown = (cells: readonly Cell[] = []) => cells.filter(({ name }) => showsAll || used.has(name));
  return (
    <>
      <Scroller label="Hosts against events and effects">
        <Table
          kind="matrix"
          headings={['Host', 'Under this policy', ...shown(hosts[0]?.cells).map(({ name }) => name)]}
        >
          {hosts.map((host) => (
            <tr key={host.adapter}>
              <th scope="row">
                {host.title} {!host.isNamed && <span class="muted">(not in spec.agents)</span>}
              </th>
              <td>
                <Standing host={host} />
              </td>
              {shown(host.cells).map(({ name, level, verified, holes, isUsed }) => (
                <td key={name} title={holes.map(capital).join('\n') || undefined}>
                  <span class={`level ${level} ${verified ? '' : 'unverified'}`}>
                    {LEVELS[level]}
                    {!verified && level !== 'none' && '?'}
                  </span>
                  {!isUsed && used.has(name) && <span class="muted"> (unused)</span>}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      </Scroller>
      <p class="muted foot">
        <span class="narrow">The table scrolls sideways.</span>
        <Prose text="A question mark: no test with the real agent has shown it. `reins admit` also tries the policy's providers." />
      </p>
    </>
  );
}

function Holes({ hosts, showsAll }: Hosts) {
  const lacking = hosts.flatMap((host) => {
    const cells = host.cells.filter(({ isUsed }) => showsAll || isUsed);
    const holes = [...new Set(cells.flatMap(({ holes }) => holes))].map((hole) => ({
      text: `${capital(hole)}.`,
      names: cells.filter(({ holes }) => holes.includes(hole)).map(({ name }) => name),
    }));
    return holes.length + host.findings.length > 0 ? { ...host, holes } : [];
  });
  return (
    <Card title="Holes and refusals">
      {lacking.length === 0 && <p class="muted inset">Each host can enforce all of this policy.</p>}
      {lacking.map(({ adapter, title, findings, holes }) => (
        <div key={adapter} class="holes">
          <h3>{title}</h3>
          <ul>
            {findings.map(({ severity, message, remedy = '' }, at) => (
              <li key={at}>
                {severity === 'error' && <Badge tone="bad">Refused</Badge>} <Prose text={`${message} ${remedy}`} />
              </li>
            ))}
            {holes.map(({ text, names }) => (
              <li key={text}>
                <Prose text={text} /> <span class="mono muted">{names.join(', ')}</span>
              </li>
            ))}
          </ul>
        </div>
      ))}
      <p class="muted foot">
        <Prose text="No decision is dropped. If an agent cannot apply one to a call, Reins denies the call, withholds its result, ends the turn or stops the agent. Activity then has a row with the rule `effect_not_applied.*`, whose ending says which." />
      </p>
    </Card>
  );
}
