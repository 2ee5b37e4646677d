// JSON.parse has no limits of its own, and a few megabytes of brackets would cost it a gigabyte.

const DEEPEST = 256;
const MOST_VALUES = 500_000;

/** Enough for any host's envelope. */
const OUTLINE = { depth: 4, members: 32 };

/** Calls `visit` for each bracket and comma outside strings, until it gives true. */
function scan(json: string, visit: (mark: 'open' | 'close' | 'comma', at: number) => unknown): void {
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = endOfString(json, at);
    else if (char === ',' && visit('comma', at)) return;
    else if ((char === '[' || char === '{') && visit('open', at)) return;
    else if ((char === ']' || char === '}') && visit('close', at)) return;
  }
}

function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return json.length;
}

/** The limit of nesting or of values that the text is over, if any. */
export function limitPassed(json: string): string | undefined {
  if (json.length <= DEEPEST) return undefined;
  let [depth, values] = [0, 0];
  scan(json, (mark) => {
    if (mark === 'close') depth--;
    else values++;
    if (mark === 'open') depth++;
    return depth > DEEPEST || values > MOST_VALUES;
  });
  if (depth > DEEPEST) return `${DEEPEST} levels of nesting`;
  return values > MOST_VALUES ? `${MOST_VALUES} values` : undefined;
}

/** The JSON with its deep collections emptied and its long ones cut. It still says which call it is, and in what shape to deny it. */
export function outlineOf(json: string): string {
  const commas: number[] = [];
  let [outline, keptFrom, depth] = ['', 0, 0];
  /** The depth of the collection whose rest is being left out. */
  let cutAt: number | undefined;
  const cut = (from: number) => {
    outline += json.slice(keptFrom, from);
    cutAt = depth;
  };
  scan(json, (mark, at) => {
    if (mark === 'open') depth++;
    if (mark === 'close' && depth-- === cutAt) [keptFrom, cutAt] = [at, undefined];
    if (cutAt !== undefined) return;
    if (mark === 'open') commas[depth] = 0;
    if (mark === 'comma') commas[depth] = (commas[depth] ?? 0) + 1;
    if (mark === 'open' && depth > OUTLINE.depth) cut(at + 1);
    else if (mark === 'comma' && commas[depth] === OUTLINE.members) cut(at);
  });
  return cutAt === undefined ? outline + json.slice(keptFrom) : outline;
}
