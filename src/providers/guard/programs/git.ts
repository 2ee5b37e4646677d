import { isWithin } from '../../../engine/paths.ts';
import { CONTAINER_WORKDIR, type CommandFact } from '../facts/facts.ts';
import { parentOf, resolvePath } from '../facts/paths.ts';
import { asGlob, byName, DEEP, SOME, STAR, splitAssignment, UNKNOWN } from '../facts/text.ts';
import { applyPatch } from './files.ts';
import { flagsOf, leadingOptions, type Options, options } from './options.ts';
import { type ProgramTable, quote, type Run } from './program.ts';

const globalOptions = leadingOptions('-C -c --git-dir --work-tree --namespace --config-env');
const leading = leadingOptions();
const VERB_OPTIONS = byName({
  checkout: options('-b -B --orphan --conflict'),
  switch: options('-c -C --create --force-create --orphan'),
  restore: options('-s --source'),
  clean: options('-e --exclude'),
  push: options('-o --push-option --repo --receive-pack --exec'),
  stash: options('-m --message'),
  rebase: options('-x --exec --onto'),
  grep: options('-e -f -A -B -C -m'),
  'log diff show': options('-S -G -n --grep --author --since'),
});

export interface GitCommand {
  readonly verb: string;
  readonly args: readonly string[];
  readonly given: Options;
  /** Where it acts, after `-C` and `--work-tree`. */
  readonly folder: string;
  /** What `-c` sets. */
  readonly settings: readonly string[];
}

export function parseGit({ args: all, cwd }: Pick<CommandFact, 'args' | 'cwd'>): GitCommand {
  const global = globalOptions(all);
  const [verb = '', ...args] = global.has('--help', '-h', '--version') ? [] : global.operands;
  const steps = [
    ...global.values('-C').slice(-8),
    global.value('--work-tree') ?? parentOf(global.value('--git-dir') ?? '.'),
  ];
  const given = (VERB_OPTIONS.get(verb) ?? flagsOf)(args);
  return { verb, args, given, folder: steps.reduce(resolvePath, cwd), settings: global.values('-c') };
}

function git(run: Run): string | undefined {
  const { verb, args, given, folder, settings } = parseGit({ args: run.args, cwd: run.shell.cwd });
  const shell = run.shell.fork();
  shell.cwd = folder;
  const alias = settings.map(splitAssignment).find((pair) => pair?.[0] === `alias.${verb}`)?.[1];
  if (alias) return run.script(`${alias[0] === '!' ? alias.slice(1) : `git ${alias}`} ${quote(args)}`, shell);
  const showsContent = !given.has('--stat', '--name-only', '--name-status', '--numstat', '--quiet', '-e', '-s', '-t');
  switch (verb) {
    case 'rev-parse': {
      const { projectRoot } = shell.recorder.surroundings;
      const top = shell.host ? CONTAINER_WORKDIR : isWithin(folder, projectRoot) ? projectRoot : folder;
      if (given.has('--show-toplevel')) return `${top}\n`;
      return given.has('--git-dir', '--git-common-dir', '--absolute-git-dir') ? `${top}/.git\n` : `${SOME}\n`;
    }
    case 'ls-files':
      return given.has('-d', '--deleted', '-i', '--ignored') || given.operands.length > 0
        ? `${DEEP}/${SOME}\n`
        : `${DEEP}/${STAR}\n`;
    case 'describe':
    case 'branch':
      return `${SOME}\n`;
    case 'show':
    case 'cat-file':
    case 'diff':
    case 'blame':
    case 'log':
      if (given.has('--name-only')) return `${DEEP}/${SOME}\n`;
      if (!showsContent || (verb === 'log' && !given.has('-p', '--patch'))) return UNKNOWN;
      for (const name of given.operands)
        if (!/^:[!^(]/.test(name)) shell.touch('read', name.slice(name.indexOf(':') + 1));
      return UNKNOWN;
    case 'grep':
      return run.exec(['grep', '-r', ...args.filter((arg) => !/^:[!^(]/.test(arg))], shell);
    case 'rm':
      if (given.has('--cached', '-n', '--dry-run')) return '';
      // Without --force, git refuses to remove what it could not bring back.
      for (const path of given.operands)
        shell.touch('delete', asGlob(path), { recursive: given.has('-r') && given.has('-f', '--force') });
      return '';
    case 'apply':
      return given.has('--check', '--stat', '--cached')
        ? ''
        : applyPatch(shell, shell.contentOf(given.operands[0] ?? '-', run.stdin));
    case 'mv':
      return run.exec(['mv', ...given.operands], shell);
    case 'rebase':
      return given
        .values('-x', '--exec')
        .map((command) => run.script(command, shell.fork(true)))
        .join('');
    case 'bisect':
      return args[0] === 'run' ? run.exec(args.slice(1), shell) : undefined;
    case 'submodule': {
      const [action, ...rest] = leading(args).operands;
      shell.cwd = shell.resolve(SOME);
      return action === 'foreach' ? run.script(leading(rest).operands.join(' '), shell) : undefined;
    }
    default:
      return undefined;
  }
}

export const GIT: ProgramTable = { git, hub: ({ args, exec }) => exec(['git', ...args]) };
