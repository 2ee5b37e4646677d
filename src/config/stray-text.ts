/** What gets pasted or left in a file of any format. A parser stumbles on it or soon after, for a reason that misleads. */
export type StrayText = readonly [pattern: RegExp, cause: string];

export const STRAY_TEXTS: readonly StrayText[] = [
  [/^(<{7}|={7}|>{7})/m, 'It holds the marks of a merge conflict.'],
  [/^```/m, 'It holds a Markdown code fence.'],
];

const REACH = 200;

/** The first of `kinds` that stands at or shortly before the place of a syntax fault. */
export function strayTextNear(text: string, offset: number, kinds: readonly StrayText[]) {
  const from = offset < REACH ? 0 : text.lastIndexOf('\n', offset - REACH) + 1;
  for (const [pattern, cause] of kinds) {
    const index = text.slice(from, offset + 8).search(pattern);
    if (index >= 0) return { cause, offset: from + index };
  }
  return undefined;
}
