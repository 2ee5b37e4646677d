import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 256;
const fold = (name: string) => name.toLowerCase().replace(/[\s_.-]/g, '');

/** The accepted name that `given` is most likely a slip for. Case and separators are free. */
export function nearestName(given: string, accepted: Iterable<string>): string | undefined {
  if (given.length > LONGEST_NAME) return undefined;
  const folded = fold(given);
  let nearest: string | undefined;
  // Two edits is what a swap of neighbouring letters costs.
  let least = 1 + (folded.length < 4 ? Math.min(1, folded.length - 1) : folded.length < 10 ? 2 : 3);
  for (const name of accepted) {
    const edits = distance(folded, fold(name));
    if (edits < least) [nearest, least] = [name, edits];
  }
  return nearest;
}

/** A sentence to append to a message, with its leading space; empty if nothing is near. */
export function didYouMean(given: unknown, accepted: Iterable<string>): string {
  const nearest = typeof given === 'string' ? nearestName(given, accepted) : undefined;
  return nearest === undefined ? '' : ` Did you mean ${nearest}?`;
}
