import { useEffect } from 'preact/hooks';
import { Activity } from './activity/page.tsx';
import { IS_FLEET, read, setToken } from './api.ts';
import { Coverage } from './coverage.tsx';
import { AgentPage } from './fleet/agent.tsx';
import { Agents } from './fleet/agents.tsx';
import { capital } from './format.ts';
import { Notice, Prose } from './parts.tsx';
import { href, type Place } from './place.ts';
import { Playground } from './playground.tsx';
import { useRemote } from './remote.ts';
import { ThemeChoice } from './theme.tsx';

const PAGES = [...(IS_FLEET ? ['fleet'] : []), 'activity', 'coverage', 'playground'];

export function Shell({ place: { parts, search } }: { place: Place }) {
  const [asked, namespaceId, agentId] = parts;
  const page = PAGES.find((each) => each === asked) ?? PAGES[0] ?? '';
  const { data: overview } = useRemote(() => read('overview'), null, { everyMs: 10_000 });
  useEffect(() => {
    document.title = `${capital(page)} · Reins`;
  }, [page]);
  useEffect(() => void scrollTo(0, 0), [page, agentId, search.before]);
  const isAgent = [namespaceId, agentId].every((id) => /^[\w-]+$/.test(id ?? ''));

  return (
    <>
      <header>
        <span class="brand" title={overview && `Reins ${overview.version}`}>
          <img src="console/icon.svg" alt="" width="22" height="22" />
          Reins
        </span>
        <nav aria-label="Pages">
          {PAGES.map((each) => (
            <a key={each} href={href(each)} aria-current={each === page ? 'page' : undefined}>
              {capital(each)}
            </a>
          ))}
        </nav>
        <div class="controls">
          <ThemeChoice />
          {IS_FLEET && (
            <button type="button" class="quiet" onClick={() => setToken(undefined)}>
              Sign out
            </button>
          )}
        </div>
      </header>
      <main>
        {overview?.warnings.map((text) => (
          <Notice key={text} tone="warn">
            <Prose text={text} />
          </Notice>
        ))}
        {page === 'activity' && <Activity search={search} />}
        {page === 'coverage' && <Coverage search={search} />}
        {page === 'playground' && <Playground search={search} />}
        {page === 'fleet' && !isAgent && <Agents />}
        {page === 'fleet' && isAgent && (
          <AgentPage
            key={agentId}
            base={`/namespaces/${namespaceId}`}
            id={agentId ?? ''}
            mayWrite={overview?.mayWrite}
          />
        )}
      </main>
    </>
  );
}
