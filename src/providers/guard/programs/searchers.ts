// grep and its like.
import { asGlob, DEEP, NAMES_ONLY, SOME, UNKNOWN } from '../facts/text.ts';
import type { Shell } from '../shell/shell.ts';
import { type Options, options } from './options.ts';
import { each, narrowed, type ProgramTable, type Run, read } from './program.ts';

/** Records a search of all below `root`, or of the files there that match one of the globs. */
export function searchTree(shell: Shell, root: string, globs: readonly string[]): void {
  shell.touch('search', root, { recursive: globs.every((glob) => glob[0] === '!' || /^[*/]+$/.test(glob)) });
  for (const glob of globs) {
    shell.recorder.spend(glob.length);
    const [, before = glob, choices = '', after = ''] = /^([^{]*)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
    if (glob[0] === '!') continue;
    for (const choice of choices.split(','))
      shell.touch('search', `${root}/${DEEP}/${asGlob(before + choice + after)}`);
  }
}

const SEARCH_VALUED = `-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context --include
  --exclude --exclude-dir`;
const grepOptions = options(`${SEARCH_VALUED} -d -D`);
const ripgrepOptions = options(`${SEARCH_VALUED} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --sort
  --max-depth --color --ignore --ignore-file`);

function search(run: Run, given: Options, recursive: boolean): string {
  const files = given.operands.slice(given.has('-e', '--regexp', '-f', '--file', '--files') ? 0 : 1);
  if (given.has('-l', '-L', '--files-with-matches', '--files-without-match', '--files')) {
    return (files.length > 0 ? files : ['.'])
      .map((root) => (recursive ? `${root}/${DEEP}/${SOME}\n` : `${narrowed(root)}\n`))
      .join('');
  }
  const pattern = given.value('-e', '--regexp') ?? given.operands[0] ?? '';
  const namesOnly =
    given.has('-o', '--only-matching') &&
    /^\^(?:\[\^#?=#?\]|\[(?:[\w-]|\[:(?:upper|alpha|alnum):\])+\]|\\w|\w|\\?[+*])+(?:=|\(\?==\))?$/.test(pattern);
  if (given.has('-q', '--quiet', '--silent', '-c', '--count')) return SOME;
  if (!recursive || (files.length === 0 && run.stdin !== undefined)) {
    const text = read(run, files);
    if (namesOnly) return NAMES_ONLY;
    return given.has('-v', '--invert-match') ? text : narrowed(text);
  }
  const globs = given.values('--include', '-g', '--glob', '--iglob');
  for (const root of files.length > 0 ? files : ['.']) searchTree(run.shell, root, globs);
  return namesOnly ? NAMES_ONLY : UNKNOWN;
}

export const SEARCHERS: ProgramTable = {
  ...each('grep egrep fgrep zgrep ggrep', (run) => {
    const given = grepOptions(run.args);
    return search(run, given, given.has('-r', '-R', '--recursive', '--dereference-recursive'));
  }),
  ...each('rg ag ack', (run) => search(run, ripgrepOptions(run.args), true)),
};
