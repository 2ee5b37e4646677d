import { DOWNLOADED, UNKNOWN } from '../facts/text.ts';
import type { Runner, Value } from './calls.ts';
import { Follower } from './follower.ts';
import { Functions } from './scope.ts';
import { type Language, tokenise } from './tokens.ts';
import type { Pass } from './values.ts';

/** A loop's body is not marked off, so the whole code is followed again for each element of its list. */
const MOST_PASSES = 8;

/** Records all that an interpreter would do with this code. */
export function followCode(language: Language, source: string, args: readonly string[], runner: Runner): undefined {
  if (source.trimStart().startsWith(DOWNLOADED)) runner.shell.runDownload();
  const chooses = /\b(?:if|filter|unless)\b/.test(source);
  const tokens = tokenise(language, source);
  for (let [pass, passes] = [0, 1]; pass < passes; pass++) {
    runner.shell.recorder.spend(source.length);
    const element = (list: Value): Value => {
      passes = Math.min(Math.max(passes, list.items?.length ?? 0), MOST_PASSES);
      const text = pass < MOST_PASSES - 1 ? list.items?.[pass] : undefined;
      return text === undefined ? list : { text };
    };
    const variables = new Map<string, Value>([['.argv', { text: UNKNOWN, items: ['', ...args] }]]);
    const functions = new Functions(variables, (code, short) => new Follower(code, shared).all(short));
    const inside = { ...runner, shell: runner.shell.fork(true) };
    const shared: Pass = { language, runner: inside, variables, functions, chooses, element };
    new Follower(tokens, shared).all(false);
    functions.followUnseen();
  }
}
