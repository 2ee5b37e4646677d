// Programs that walk a tree. What they find is written as a glob, which then goes wherever their results would.
import { asGlob, DEEP, hasGlob, names, SOME, STAR } from '../facts/text.ts';
import { options } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';
import { fillIn } from './xargs.ts';

const NAME_TESTS = names('-name -iname');
const PATH_TESTS = names('-path -ipath -wholename -iwholename');
const NARROWING_TESTS = names(`-regex -iregex -size -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -perm -user
  -group -links -inum -lname -samefile`);
const COMMANDS = names('-exec -execdir -ok -okdir');

/** The tests that lead up to an action. */
interface Selection {
  /** Globs below the root. A group such as `\( -name a -o -name b \)` gives several. */
  patterns: string[];
  /** A test that no glob can express leaves only some of the files. */
  narrowed: boolean;
  /** `-prune` was its last action, so it names what is to be skipped. */
  pruned: boolean;
  acted: boolean;
}

const newSelection = (): Selection => ({ patterns: [], narrowed: false, pruned: false, acted: false });

function pathPattern(pattern: string): string {
  return asGlob(pattern.replace(/^(?:\.|\*)\//, '').replace(/^\//, '')).replace(/^\uFDD3$/, SOME);
}

function find(run: Run): string {
  const args = run.args.slice(
    Math.max(
      0,
      run.args.findIndex((arg) => !/^-[HLPEXdsx]$/.test(arg)),
    ),
  );
  const firstTest = args.findIndex((arg) => /^[-(!]/.test(arg));
  const roots = firstTest === 0 || args.length === 0 ? ['.'] : args.slice(0, firstTest < 0 ? undefined : firstTest);
  const depth = args.includes('-maxdepth') ? args[args.indexOf('-maxdepth') + 1] : undefined;
  const found = ({ patterns, narrowed }: Selection): string[] => {
    run.shell.recorder.spend(roots.length * (patterns.length + 1) * 16);
    if (depth === '0') return roots;
    const below = patterns.length > 0 ? patterns : [narrowed ? SOME : STAR];
    const oneLevel = depth === '1' && patterns.length > 0;
    return roots.flatMap((root) => below.map((name) => (oneLevel ? `${root}/${name}` : `${root}/${DEEP}/${name}`)));
  };
  const printed = (paths: readonly string[]) => paths.map((path) => `${path}\n`).join('');

  let [selection, output, groups, negatedAt, anyAction] = [newSelection(), '', 0, -1, false];
  let unacted = '';
  const act = (): string[] => {
    selection.acted = anyAction = true;
    return found(selection);
  };
  for (let at = firstTest < 0 ? args.length : firstTest; at < args.length; at++) {
    const arg = args[at] ?? '';
    const negated = negatedAt >= 0;
    if (arg === '!' || arg === '-not') {
      if (!negated) negatedAt = groups;
      continue;
    }
    if (arg === '(') groups++;
    else if (arg === ')') groups--;
    else if (NAME_TESTS.has(arg) || PATH_TESTS.has(arg)) {
      const pattern = args[++at] ?? '';
      if (!negated) selection.patterns.push(NAME_TESTS.has(arg) ? asGlob(pattern) : pathPattern(pattern));
    } else if (NARROWING_TESTS.has(arg)) {
      selection.narrowed = true;
      at++;
    } else if (arg === '-empty' || arg === '-xtype' || (arg === '-type' && args[at + 1] === 'l'))
      selection.narrowed = true;
    else if (arg === '-type') at++;
    else if (arg === '-prune') selection.pruned = true;
    else if ((arg === '-o' || arg === '-or') && (groups === 0 || selection.pruned)) {
      if (!selection.acted && !selection.pruned) unacted += printed(found(selection));
      selection = newSelection();
    } else if (arg === '-delete')
      for (const path of act()) run.shell.touch('delete', path, { recursive: !hasGlob(path) && depth === '0' });
    else if (arg.startsWith('-print')) output += printed(act());
    else if (COMMANDS.has(arg)) {
      const start = at + 1;
      while (at < args.length && args[at] !== ';' && args[at] !== '+') at++;
      const template = args.slice(start, at);
      for (const path of act()) output += run.exec(fillIn(run, template, '{}', path), undefined, '');
      // A command that only tests each file narrows what the later actions get.
      selection.narrowed ||= /^(?:grep|test|\[)$/.test(template[0] ?? '');
    }
    if (groups <= negatedAt) negatedAt = -1;
  }
  return anyAction ? output : unacted + printed(found(selection));
}

const fdOptions = options(
  '-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-before --changed-within',
);

function fd(run: Run): string {
  const command = run.args.findIndex((arg) => /^(?:-x|-X|--exec|--exec-batch)$/.test(arg));
  const given = fdOptions(run.args.slice(0, command < 0 ? undefined : command));
  const [pattern = '.', ...roots] = given.operands;
  const literal = /^\^?((?:[\w-]|\\?\.)+)\$?$/.exec(pattern)?.[1]?.replaceAll('\\', '');
  const everything = pattern === '.' || pattern === '';
  const extension = given.value('-e', '--extension');
  const name = extension
    ? `${STAR}.${extension}`
    : everything
      ? STAR
      : given.has('-g', '--glob')
        ? asGlob(pattern)
        : (literal ?? SOME);
  const found = (roots.length > 0 ? roots : ['.']).map((root) => `${root}/${DEEP}/${name}`);
  if (command < 0) return `${found.join('\n')}\n`;
  const template = run.args.slice(command + 1);
  if (!template.some((word) => word.includes('{}'))) template.push('{}');
  return found.map((path) => run.exec(fillIn(run, template, '{}', path), undefined, '')).join('');
}

export const FINDERS: ProgramTable = { find, ...each('fd fdfind', fd) };
