// The commands that change the shell that runs them.
import { BREAK, lines, splitAssignment, UNKNOWN } from '../facts/text.ts';
import { variableValues } from '../shell/parameters.ts';
import type { Shell } from '../shell/shell.ts';
import { flagsOf, leadingOptions } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';

const leading = leadingOptions();
const readOptions = leadingOptions('-a -d -i -n -N -p -t -u');

function changeFolder(shell: Shell, to: string | undefined): string {
  const target = to === '-' ? (variableValues('OLDPWD', shell)[0] ?? UNKNOWN) : (to ?? shell.home);
  shell.variables.set('OLDPWD', [shell.cwd]);
  shell.cwd = shell.resolve(target);
  return '';
}

function declare({ name, args, shell }: Run): string {
  const given = flagsOf(args);
  for (const operand of given.operands) {
    const [variable, value] = splitAssignment(operand) ?? [operand];
    const values = value === undefined ? shell.variables.get(variable) : [value];
    if (name === 'local') shell.locals?.add(variable);
    if (values) shell.variables.set(variable, values, name === 'export' || given.has('-x'));
  }
  return '';
}

/** Each name may get its part of any line, so one pass over a `while read` loop stands for all. */
function read({ args, stdin, shell }: Run): string {
  const given = readOptions(args);
  const variables = [...given.values('-a'), ...given.operands];
  const rows = lines(stdin ?? '');
  const separator = shell.variables.get('IFS')?.[0]?.trim()[0] ?? /\s+/;
  for (const [at, variable] of (variables.length > 0 ? variables : ['REPLY']).entries()) {
    shell.recorder.spend(stdin?.length ?? 0);
    const values = variables.length > 1 ? rows.map((row) => row.trim().split(separator)[at] ?? UNKNOWN) : rows;
    shell.variables.set(variable, values.length > 0 ? values : [UNKNOWN]);
  }
  return '';
}

export const SHELL_BUILTINS: ProgramTable = {
  ...each('cd chdir', ({ args, shell }) => changeFolder(shell, leading(args).operands[0])),
  pushd({ args, shell }) {
    shell.stack = { cwd: shell.cwd, below: shell.stack };
    return changeFolder(shell, leading(args).operands[0] ?? UNKNOWN);
  },
  popd({ shell }) {
    const top = shell.stack;
    shell.stack = top?.below;
    return changeFolder(shell, top?.cwd ?? UNKNOWN);
  },
  ...each('export declare typeset local readonly', declare),
  unset({ args, shell }) {
    for (const name of flagsOf(args).operands) shell.variables.set(name, ['']);
    return '';
  },
  read,
  ...each('mapfile readarray', ({ args, stdin, shell }) => {
    shell.variables.set(readOptions(args.filter((arg) => arg !== '-t')).operands[0] ?? 'MAPFILE', [
      lines(stdin ?? UNKNOWN).join(BREAK),
    ]);
    return '';
  }),
  set({ args, shell }) {
    if (args[0] === '--') shell.positional = args.slice(1);
    return '';
  },
  shift({ args, shell }) {
    shell.recorder.spend(shell.positional?.length ?? 0);
    shell.positional = shell.positional?.slice(Number(args[0] ?? 1));
    return '';
  },
  alias({ args, shell }) {
    for (const pair of args.map(splitAssignment)) if (pair) shell.aliases.set(...pair);
    return '';
  },
  eval: ({ args, shell, script }) => script(args.slice(args[0] === '--' ? 1 : 0).join(' '), shell),
  ...each('source .', ({ args: [file = '', ...args], stdin, shell, script }) => {
    const { positional } = shell;
    if (args.length > 0) shell.positional = args;
    const output = script(shell.contentOf(file, stdin), shell, '');
    shell.positional = positional;
    return output;
  }),
  trap({ args, shell, script }) {
    shell.recorder.later.push(() => script(leading(args).operands[0] ?? '', shell.fork()));
    return '';
  },
  ...each('command builtin', ({ args, exec }) =>
    leading(args).has('-v', '-V') ? lookedUp(args) : exec(leading(args).operands),
  ),
  ...each(': true false test [ exit return break continue wait shopt setopt umask', () => ''),
};

/** What `which` prints, as far as it matters: a path that ends in the program's name. */
export function lookedUp(args: readonly string[]): string {
  return `/usr/bin/${args.at(-1)}\n`;
}
