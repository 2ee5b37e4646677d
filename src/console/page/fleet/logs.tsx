import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { logView, View } from '../../../fleet/views.ts';
import { get } from '../api.ts';
import { visible } from '../format.ts';
import { Card, Empty, Loaded, Scroller, Toggle } from '../parts.tsx';
import { useRemote } from '../remote.ts';

const LINES = 200;

export function Logs({ path }: { path: string }) {
  const [follows, setFollows] = useState(true);
  const load = async () => (await get<View<typeof logView>>(`${path}/logs?tail=${LINES}`)).data;
  const log = useRemote(load, path, { everyMs: follows ? 2000 : undefined });
  const text = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (follows) text.current?.parentElement?.scrollTo({ top: text.current.scrollHeight });
  }, [log.data?.cursor, follows]);
  return (
    <Card
      title="Logs"
      aside={
        <Toggle isOn={follows} onToggle={setFollows}>
          Follow
        </Toggle>
      }
    >
      <Loaded remote={log} what="the log">
        {({ lines }) =>
          lines.length === 0 ? (
            <Empty title="Nothing is logged yet" text="What the gateway prints shows here, with its Secrets masked." />
          ) : (
            <div class="inset">
              <Scroller kind="code" label={`The last ${LINES} lines`}>
                <div ref={text}>{lines.map(visible).join('\n')}</div>
              </Scroller>
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}
