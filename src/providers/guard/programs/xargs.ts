// Programs that run a command on each item of a list.
import { lines, UNKNOWN } from '../facts/text.ts';
import { leadingOptions } from './options.ts';
import { type ProgramTable, quote, type Run } from './program.ts';

const xargsOptions = leadingOptions(
  '-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --max-lines --delimiter --arg-file --jobs',
);

/** Runs `template` on the items: once for each if it has a place for one, else once with them all at the end. */
function runOnItems(
  run: Run,
  template: readonly string[],
  items: readonly string[],
  place: string | undefined,
): string {
  if (!place) return run.exec([...template, ...items], undefined, '');
  return items.map((item) => run.exec(fillIn(run, template, place, item), undefined, '')).join('');
}

export function fillIn({ shell }: Run, template: readonly string[], place: string, item: string): string[] {
  return template.map((word) => {
    const pieces = word.split(place);
    shell.recorder.spend(pieces.length * item.length);
    return pieces.join(item);
  });
}

function xargs(run: Run): string {
  const given = xargsOptions(run.args);
  const file = given.value('-a', '--arg-file');
  if (file) run.shell.touch('read', file);
  const input = run.shell.contentOf(file ?? '-', run.stdin);
  const place = given.value('-I', '-J', '--replace') ?? (given.has('-i', '--replace') ? '{}' : undefined);
  const whole = place !== undefined || given.has('-0', '--null', '-d', '--delimiter');
  const items = whole ? lines(input) : lines(input.replace(/["']/g, '').replace(/[ \t]+/g, '\n'));
  return runOnItems(run, given.operands.length > 0 ? given.operands : ['echo'], items, place);
}

function parallel(run: Run): string {
  const { operands } = xargsOptions(run.args);
  const listed = operands.indexOf(':::');
  const template = (listed < 0 ? operands : operands.slice(0, listed)).join(' ');
  const items = listed < 0 ? lines(run.stdin ?? UNKNOWN) : operands.slice(listed + 1);
  if (template === '') return items.map((item) => run.script(item)).join('');
  const source = template.includes('{}') ? template : `${template} {}`;
  return items.map((item) => run.script(fillIn(run, [source], '{}', quote([item])).join(''))).join('');
}

export const XARGS: ProgramTable = { xargs, parallel };
