// Programs whose output the analysis can work out, since it often becomes a path or a script.
import { statusOf } from '../facts/disk.ts';
import { baseName, parentOf } from '../facts/paths.ts';
import { FRESH, hasGlob, isUnknown, SOME, STAR, UNKNOWN } from '../facts/text.ts';
import { variableValues } from '../shell/parameters.ts';
import { flagsOf, options } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';
import { lookedUp } from './shell-builtins.ts';

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\' };

function unescaped(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{1,2})|(0[0-7]{0,3}|[0-7]{3})|([ntr\\]))/g,
    (_, hex?: string, octal?: string, letter = '') =>
      ESCAPES[letter] ?? String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number.parseInt(octal ?? '0', 8)),
  );
}

function echo({ args }: Run): string {
  const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  // zsh and dash read escapes without being asked.
  return `${unescaped(args.slice(Math.max(start, 0)).join(' '))}\n`;
}

function printf({ args, shell }: Run): string {
  const variable = args[0] === '-v' ? args[1] : undefined;
  const [format = '', ...values] = args.slice(variable ? 2 : args[0] === '--' ? 1 : 0);
  let [output, used] = ['', 0];
  do {
    shell.recorder.spend(format.length);
    output += unescaped(format).replace(/%[-+ #\d.]{0,12}([a-zA-Z%])/g, (_, kind) =>
      kind === '%' ? '%' : (values[used++] ?? ''),
    );
  } while (used > 0 && used < values.length);
  if (variable) shell.variables.set(variable, [output]);
  return variable ? '' : output;
}

const mktempOptions = options('-p --suffix');

function mktemp({ args, shell }: Run): string {
  const given = mktempOptions(args);
  const [template] = given.operands;
  const inTemp = template === undefined || given.has('-t', '--tmpdir');
  const folder = given.value('-p', '--tmpdir') ?? (inTemp ? variableValues('TMPDIR', shell)[0] : undefined);
  const name = `${template?.replace(/X{3,64}/, '') ?? 'tmp.'}${FRESH}`;
  return `${folder ? `${folder}/` : ''}${name}\n`;
}

function ls({ args, shell }: Run): string {
  const given = flagsOf(args);
  if (given.has('-l')) return UNKNOWN;
  if (given.operands.length === 0) return `${STAR}\n`;
  const itself = (path: string) => given.has('-d') || hasGlob(path) || statusOf(shell.resolve(path))?.isFile();
  return given.operands.map((path) => `${itself(path) ? path : STAR}\n`).join('');
}

function eachOperand(change: (path: string, run: Run) => string): (run: Run) => string {
  return (run) =>
    flagsOf(run.args)
      .operands.map((path) => `${change(path, run)}\n`)
      .join('');
}

export const PRINTERS: ProgramTable = {
  ...each('echo print', echo),
  printf,
  mktemp,
  ls,
  yes: ({ args }) => `${args.join(' ') || 'y'}\n`,
  pwd: ({ shell }) => `${shell.cwd}\n`,
  whoami: ({ shell }) => `${baseName(shell.home)}\n`,
  printenv: ({ args, shell }) => `${variableValues(args[0] ?? '', shell).join('\n')}\n`,
  which: ({ args }) => lookedUp(args),
  dirname: eachOperand((path) => (isUnknown(baseName(path)) ? UNKNOWN : parentOf(path))),
  basename: ({ args: [path = ''] }) => `${isUnknown(baseName(path)) ? SOME : baseName(path)}\n`,
  ...each(
    'realpath readlink',
    eachOperand((path, { shell }) => shell.resolve(path)),
  ),
  ...each('date uname hostname id uuidgen nproc expr seq', () => `${SOME}\n`),
  // Marked with the name, so that `kill $(pgrep NAME)` can be told from any other kill.
  ...each('pgrep pidof', ({ args }) => `${SOME}${flagsOf(args).operands.join('').replace(/\s/g, '')}\n`),
  ...each('mkdir rmdir sleep', () => ''),
};
