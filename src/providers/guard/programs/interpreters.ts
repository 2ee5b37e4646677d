// Interpreters, which may be given their code as an argument or on their input.
import { followCode } from '../code/follow.ts';
import type { Language } from '../code/tokens.ts';
import { baseName } from '../facts/paths.ts';
import { DOWNLOADED } from '../facts/text.ts';
import { leadingOptions } from './options.ts';
import { each, type Program, type ProgramTable } from './program.ts';

/** `inline` lists the options whose value is code. */
function interpreter(language: Language, inline: string, valued = ''): Program {
  const parse = leadingOptions(`${inline} ${valued}`);
  const filters = language === 'perl' || language === 'ruby';
  return (run) => {
    const { shell, stdin } = run;
    // `node -pe` is one option, and the suffix in `perl -pi.bak` is none.
    const given = parse(
      run.args.map((arg) => (filters ? arg.replace(/^(-\w*i)\.\w+$/, '$1') : arg === '-pe' ? '-p' : arg)),
    );
    if (given.has('--version', '--help', '--check') || (language === 'php' && given.has('-l'))) return undefined;
    const code = given.values(...inline.split(' '));
    if (language === 'python' && given.has('-m')) {
      if (given.value('-m') === 'json.tool') shell.touch('read', given.operands[0] ?? '');
      return undefined;
    }
    if (filters && given.has('-i', '-n', '-p'))
      for (const file of given.operands) shell.touch(given.has('-i') ? 'edit' : 'read', file);
    if (code.length > 0) return followCode(language, code.join('\n'), given.operands, run);
    const [file = '-', ...args] = given.operands;
    if (baseName(file) === 'manage.py') return run.exec(['django-admin', ...args]);
    if (/^reins(?:\.[cm]?js)?$/.test(baseName(file))) return run.exec(['reins', ...args]);
    return followCode(
      language,
      shell.contentOf(given.separator === 0 && language === 'php' ? '-' : file, stdin),
      args,
      run,
    );
  };
}

const node = interpreter(
  'javascript',
  '-e --eval -p --print',
  '-r --require --import --loader --input-type --env-file',
);

/** For a language that is not followed, which with no file or code of its own runs its input. */
const unfollowed: Program = ({ args, stdin, shell }) => {
  if (stdin?.startsWith(DOWNLOADED) && args.every((arg) => arg[0] === '-')) shell.runDownload();
  return undefined;
};

export const INTERPRETERS: ProgramTable = {
  ...each('pwsh powershell nu elvish xonsh lua tclsh rscript julia', unfollowed),
  osascript(run) {
    const source = [...run.args, run.stdin].join('\n');
    for (const [, command = ''] of source.matchAll(/\bdo (?:shell )?script "([^"]*)"/g)) run.script(command);
    return unfollowed(run);
  },
  ...each('python pypy', interpreter('python', '-c', '-m -W -X')),
  ...each('node nodejs tsx ts-node', node),
  ...each('bun deno', (run) => {
    const [verb, ...args] = run.args;
    if (verb === 'x') return run.exec(['bunx', ...args]);
    return node({ ...run, args: verb === 'eval' ? ['-e', args.at(-1) ?? ''] : verb === 'run' ? args : run.args });
  }),
  perl: interpreter('perl', '-e -E', '-M -I'),
  ruby: interpreter('ruby', '-e', '-r -I'),
  php: interpreter('php', '-r', '-d'),
};
