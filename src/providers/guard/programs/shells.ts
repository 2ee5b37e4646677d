// Programs that take shell text.
import { isInput } from '../shell/shell.ts';
import { leadingOptions, options } from './options.ts';
import { each, type Program, type ProgramTable, quote, type Run } from './program.ts';

const shellOptions = leadingOptions('-o -O --rcfile --init-file --command');

function shell({ args, stdin, shell: parent, script }: Run): string {
  const given = shellOptions(args.map((arg) => (/^\+[a-zA-Z]+$/.test(arg) ? `-${arg.slice(1)}` : arg)));
  if (given.has('-n', '--version', '--help')) return '';
  const child = parent.fork(true);
  const [first, ...rest] = [...given.values('--command'), ...given.operands];
  if (given.has('-c', '--command')) {
    if (rest[0] !== undefined) child.variables.set('0', [rest[0]]);
    child.positional = rest.slice(1);
    return script(first ?? '', child);
  }
  const fromStdin = first === undefined || isInput(first) || given.has('-s');
  child.positional = given.has('-s') ? given.operands : rest;
  return fromStdin ? script(stdin ?? '', child, '') : script(parent.contentOf(first), child);
}

/** A program that hands the value of one of `flags` to a shell, and else starts a shell on its input. */
function commandOption(flags: string, valued = ''): Program {
  const parse = options(`${flags} ${valued}`);
  return ({ args, exec, script }) => {
    const given = parse(args);
    const command = given.value(...flags.split(' '));
    if (command !== undefined) return script(command);
    return exec(given.separator === undefined ? ['sh'] : given.operands.slice(given.separator));
  };
}

/** A program that runs each of its operands as a command line. */
function commandOperands(valued: string): Program {
  const parse = options(valued);
  return ({ args, script }) =>
    parse(args)
      .operands.map((command) => script(command))
      .join('');
}

const su = commandOption('-c --command', '-s --shell -g -G');
const scriptOptions = options('-c --command -t -T -I -O -B -E -m -o');
const watchOptions = leadingOptions('-n --interval -q --equexit');
const tmuxOptions = leadingOptions('-L -S -f -s -n -t -c -x -y -e -F -l -p');
const expectOptions = options('-c -f');

export const SHELLS: ProgramTable = {
  ...each('sh bash zsh dash ash ksh mksh fish csh tcsh rbash', shell),
  su,
  runuser: (run) => (run.args[0] === '-u' ? run.exec(['sudo', ...run.args]) : su(run)),
  sg: commandOption('-c'),
  'nix-shell': commandOption('--run --command'),
  ...each('at batch', ({ stdin, script }) => script(stdin ?? '', undefined, '')),
  concurrently: commandOperands('-n --names -c --prefix-colors -p --prefix -s --success -m'),
  hyperfine: commandOperands('-w --warmup -r --runs -n --command-name --export-json --export-markdown'),
  script({ args, exec, script }) {
    const given = scriptOptions(args);
    const command = given.value('-c', '--command');
    if (command !== undefined) return script(command);
    // BSD's form is `script FILE PROGRAM…`.
    const program = leadingOptions('-t')(args).operands.slice(1);
    return exec(program.length > 0 ? program : ['sh']);
  },
  watch({ args, exec, script }) {
    const given = watchOptions(args);
    return given.has('-x', '--exec') ? exec(given.operands) : script(given.operands.join(' '));
  },
  tmux({ args, script }) {
    const [verb = '', ...rest] = tmuxOptions(args).operands;
    const words = tmuxOptions(rest).operands;
    if (/^send(?:-keys)?$/.test(verb))
      return script(words.map((key) => (/^(?:Enter|C-m)$/.test(key) ? '\n' : key)).join(''));
    if (!/^(?:new|neww|new-session|new-window|splitw|split-window|run|run-shell)$/.test(verb)) return undefined;
    return script(words.length === 1 ? words.join('') : quote(words));
  },
  expect({ args, stdin, script }) {
    const source = [...expectOptions(args).values('-c'), stdin ?? ''].join('\n');
    return [...source.matchAll(/\bspawn\s+(?:-noecho\s+)?([^\n;]+)/g)]
      .map((match) => script(match[1] ?? '', undefined, ''))
      .join('');
  },
};
