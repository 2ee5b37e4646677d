import { structuredPatch } from 'diff';
import { LINE_BREAK } from '../../diagnostics/position.ts';
import { visible } from '../../diagnostics/render.ts';

/** Comparing takes time in the square of this. Beyond it the whole new file is shown. */
const MOST_EDITS = 1000;

export interface ScriptChange {
  readonly script: string;
  readonly change: 'new' | 'changed' | 'removed';
}

/** For a person to judge: nothing is cut short, and no character can act on the terminal. It shows values. */
export function describeDifference(
  before: string | undefined,
  after: string,
  scriptChanges: readonly ScriptChange[],
): string {
  const [old, current] = [before ?? '', after].map((text) =>
    text
      .replace(/^\uFEFF/, '')
      .replace(LINE_BREAK, '\n')
      .replace(/\n?$/, '\n'),
  ) as [string, string];
  const patch = before && structuredPatch('', '', old, current, '', '', { context: 3, maxEditLength: MOST_EDITS });
  const lines = patch
    ? patch.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines])
    : current
        .slice(0, -1)
        .split('\n')
        .map((line) => `+${line}`);
  return [...lines, ...scriptChanges.map(({ script, change }) => `! script ${change}: ${script}`)]
    .map(visible)
    .join('\n');
}
