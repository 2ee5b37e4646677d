import { structuredPatch } from 'diff';
import { useMemo } from 'preact/hooks';
import { canonical } from '../../../fleet/api/canonical.ts';
import type { revisionView, View } from '../../../fleet/views.ts';
import { visible } from '../format.ts';
import { Scroller } from '../parts.tsx';

export type Revision = View<typeof revisionView>;

/** Comparing takes time in the square of this. Beyond it the whole new text is shown. */
const MOST_EDITS = 1000;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' };

/** What a revision runs, less its numbers and dates. */
function textOf({ configuration, secretBindings, harness, harnessAuth, repositoryBindings }: Revision): string {
  return canonical({ configuration, secretBindings, harness, harnessAuth, repositoryBindings });
}

export const isSame = (one: Revision, other: Revision) => textOf(one) === textOf(other);

function linesOf(from: Revision | undefined, to: Revision): string[] {
  const patch =
    from && structuredPatch('', '', textOf(from), textOf(to), '', '', { context: 3, maxEditLength: MOST_EDITS });
  if (patch) return patch.hunks.flatMap(({ lines }, at) => (at ? [' ⋯', ...lines] : lines));
  return textOf(to)
    .trimEnd()
    .split('\n')
    .map((line) => `+${line}`);
}

export function Difference({ from, to }: { from?: Revision; to: Revision }) {
  const lines = useMemo(() => linesOf(from, to), [from?.id, to.id]);
  if (lines.length === 0) return <p class="muted">Its settings are the same as those of revision {from?.revision}.</p>;
  return (
    <Scroller kind="code" label={from ? `Revision ${to.revision} against ${from.revision}` : `Revision ${to.revision}`}>
      {lines.map((line, at) => (
        <div key={at} class={KINDS[line.charAt(0)]}>
          {visible(line)}
        </div>
      ))}
    </Scroller>
  );
}
