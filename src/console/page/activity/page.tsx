import { useState } from 'preact/hooks';
import type { CallRow } from '../../activity/summary.ts';
import { NAME_FILTERS } from '../../vocabulary.ts';
import { IS_FLEET, read, type Search } from '../api.ts';
import { Card, Empty, Loaded, Notice, PageHead, Toggle } from '../parts.tsx';
import { go, href } from '../place.ts';
import { useRemote } from '../remote.ts';
import { Calls } from './calls.tsx';
import { Chart } from './chart.tsx';
import { CallDetail } from './detail.tsx';
import { ExportButtons } from './export.tsx';
import { Filters } from './filters.tsx';
import { TimeAdded, TopRules } from './rankings.tsx';

const FILTERS = [...NAME_FILTERS, 'verdict'];
/** A fleet's rows come from each Agent's own machine. */
const EVERY_MS = IS_FLEET ? 5000 : 1000;
const NOTHING_YET = IS_FLEET
  ? "An Agent's tool calls show here as it makes them."
  : 'Start an agent with `reins run claude`, and its calls show here as it makes them.';

export function Activity({ search: given }: { search: Search }) {
  const search = Object.fromEntries([...FILTERS, 'range', 'events', 'before'].map((name) => [name, given[name]]));
  const [isLive, setLive] = useState(true);
  const [opened, open] = useState<CallRow>();
  const zone = `${new Date().getTimezoneOffset()}`;
  const activity = useRemote(() => read('activity', { ...search, zone }), search, {
    everyMs: isLive ? EVERY_MS : undefined,
  });
  const link = (change: Search) => href('activity', { ...search, before: undefined, ...change });
  const change = (filter: Search) => location.assign(link(filter));
  const isFiltered = FILTERS.some((name) => search[name]);

  return (
    <>
      <PageHead title="Activity">
        <Toggle isOn={isLive} onToggle={setLive}>
          Live
        </Toggle>
        <ExportButtons search={search} />
      </PageHead>
      <Filters
        search={search}
        onChange={change}
        onClear={isFiltered ? () => go('activity', { range: search.range }) : undefined}
      />
      <Loaded remote={activity} what="the calls">
        {({ chart, rules, micros, rows, older, isEmpty, progress, notes }) => (
          <div class="stack" aria-busy={activity.isStale}>
            {progress !== undefined && (
              <Notice tone="info">
                Reading older rows ({Math.floor(progress * 100)}%). The counts and the list will grow.
              </Notice>
            )}
            {notes.map((note) => (
              <Notice key={note} tone="warn">
                {note}
              </Notice>
            ))}
            {!(isEmpty && !isFiltered) && (
              <div class="summary">
                <Chart {...chart} chosen={search.verdict} link={(verdict) => link({ verdict })} />
                <TopRules rules={rules} link={(rule) => link({ rule })} />
                <TimeAdded {...micros} />
              </div>
            )}
            <Card
              title="Calls"
              aside={
                <Toggle
                  isOn={search.events === 'all'}
                  onToggle={(isOn) => change({ events: isOn ? 'all' : undefined })}
                >
                  Routine events
                </Toggle>
              }
            >
              {rows.length > 0 && <Calls rows={rows} onOpen={open} />}
              {rows.length === 0 && isEmpty && !isFiltered && <Empty title="No calls yet" text={NOTHING_YET} />}
              {rows.length === 0 && (isFiltered || !isEmpty) && (
                <Empty title="No calls match" text="Choose a longer time, or fewer filters.">
                  <a href={href('activity', { range: 'all' })}>Show all calls</a>
                </Empty>
              )}
              {(search.before || older) && (
                <nav class="pager" aria-label="More calls">
                  {search.before && <a href={link({})}>← Newest</a>}
                  {older && <a href={link({ before: `${older}` })}>Older →</a>}
                </nav>
              )}
            </Card>
          </div>
        )}
      </Loaded>
      {opened && <CallDetail row={opened} link={link} onClose={() => open(undefined)} />}
    </>
  );
}
