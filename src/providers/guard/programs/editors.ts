// Programs that change files in place.
import { flagsOf, options } from './options.ts';
import { each, type Program, type ProgramTable, type Run } from './program.ts';

export function edit({ shell }: Run, files: readonly string[]): string {
  for (const file of files) shell.touch('edit', file);
  return '';
}

const IN_PLACE = /^--(?:write|fix|in-?place|overwrite|apply|autocorrect)(?:=true)?$/;
/** Most programs mean something else by these letters. */
const SHORT_IN_PLACE = /^-[wiI]$/;
const FORMATTER = /fmt|format|prettier|tidy|beautify|^(?:json|yapf|autopep8)$/;

/** For a program that has no table: an option such as `--write` says that it changes the files that it is given. */
export const inPlaceOption: Program = (run) => {
  const { name, args } = run;
  if (args.some((arg) => IN_PLACE.test(arg) || (SHORT_IN_PLACE.test(arg) && FORMATTER.test(name))))
    edit(run, flagsOf(args).operands);
  return undefined;
};

const editorOptions = options('-c -u -S --cmd');
const modeOptions = options('-d -r -t');

export const EDITORS: ProgramTable = {
  ...each('vi vim nvim view ex ed nano emacs sudoedit', (run) => {
    const files = editorOptions(run.args).operands;
    for (const file of files) run.shell.touch('read', file);
    return edit(run, files);
  }),
  ...each('chmod chown chattr touch', (run) => edit(run, modeOptions(run.args).operands)),
  ...each('dos2unix unix2dos yamlfmt yamlfix', (run) =>
    run.args.some((arg) => /^--?(?:lint|dry|check|info|i)$/.test(arg))
      ? undefined
      : edit(run, flagsOf(run.args).operands),
  ),
  sd(run) {
    const given = flagsOf(run.args);
    const files = given.operands.slice(2);
    return files.length === 0 || given.has('-p', '--preview') ? run.exec(['sed', '', ...files]) : edit(run, files);
  },
};
