// Programs that run another program, given as their remaining arguments.
import { SOME, splitAssignment } from '../facts/text.ts';
import { leadingOptions } from './options.ts';
import { each, type Program, type ProgramTable, quote } from './program.ts';

export interface Wrapper {
  /** The options that take a value. */
  readonly valued?: string;
  /** How many operands of its own come before the program. */
  readonly skip?: number;
  /** The options whose value is a folder to run in. */
  readonly folder?: readonly string[];
  /** The options whose value is shell text to run. */
  readonly text?: readonly string[];
  /** The options with which it starts a shell. */
  readonly login?: readonly string[];
  /** The options with which it runs nothing. */
  readonly inert?: readonly string[];
}

export function wrapper({
  valued = '',
  skip = 0,
  folder = [],
  text = [],
  login = [],
  inert = [],
}: Wrapper = {}): Program {
  const parse = leadingOptions([valued, ...folder, ...text].join(' '));
  return ({ name, args, shell, exec, script }) => {
    const own = parse(args);
    // Options may also follow the wrapper's own operands, as in `flock FILE -c TEXT`.
    const given = skip > 0 ? parse(own.operands.slice(skip)) : own;
    if (own.has('--help', '--version', ...inert)) return undefined;
    const child = shell.fork();
    child.cwd = shell.resolve(own.value(...folder) ?? '.');
    let start = 0;
    for (const word of given.operands) {
      const pair = splitAssignment(word);
      if (!pair && (word !== '-' || name !== 'env')) break;
      if (pair) child.variables.set(pair[0], [pair[1]], true);
      start++;
    }
    const argv = given.operands.slice(start);
    const source = given.value(...text) ?? own.value(...text);
    if (source !== undefined) return script(`${source} ${quote(argv)}`, child);
    return exec(argv.length === 0 && own.has(...login) ? ['sh'] : argv, child);
  };
}

const plainWrapper = wrapper();

const CMAKE_COMMANDS = new Map([
  ['remove_directory', ['rm', '-r']],
  ['remove', ['rm']],
  ['copy', ['cp']],
  ['rename', ['mv']],
]);

export const WRAPPERS: ProgramTable = {
  ...each(
    'sudo doas pkexec run0',
    wrapper({
      valued: '-u -g -h -p -C -R -r -t -T -U --user --group --host --prompt',
      folder: ['-D', '--chdir'],
      login: ['-s', '-i', '--shell', '--login'],
      inert: ['-l', '--list'],
    }),
  ),
  env: wrapper({ valued: '-u --unset -P', folder: ['-C', '--chdir'], text: ['-S', '--split-string'] }),
  ...each(
    `nohup setsid busybox toybox unbuffer chronic noglob nocorrect fakeroot eatmydata cross-env shx valgrind torsocks
    entr rlwrap tini dumb-init corepack`,
    plainWrapper,
  ),
  ...each('proxychains proxychains4 firejail numactl systemd-inhibit', wrapper({ valued: '-f' })),
  exec: wrapper({ valued: '-a' }),
  time: wrapper({ valued: '-f -o --format --output' }),
  nice: wrapper({ valued: '-n --adjustment' }),
  ionice: wrapper({ valued: '-c -n --class --classdata' }),
  stdbuf: wrapper({ valued: '-i -o -e' }),
  caffeinate: wrapper({ valued: '-t -w' }),
  timeout: wrapper({ valued: '-s -k --signal --kill-after', skip: 1 }),
  flock: wrapper({ valued: '-w -E --timeout', text: ['-c', '--command'], skip: 1 }),
  ...each('taskset chrt gosu su-exec chroot faketime repeat', wrapper({ skip: 1 })),
  ...each('strace ltrace', wrapper({ valued: '-e -o -p -s -u -E' })),
  ...each('nsenter unshare', wrapper({ valued: '-t --target -S -G' })),
  'systemd-run': wrapper({ valued: '-u -p -E --unit --property --uid --gid --setenv' }),
  'xvfb-run': wrapper({ valued: '-s -n -f -e --server-args' }),
  sshpass: wrapper({ valued: '-p -f -d -P' }),
  screen: wrapper({ valued: '-S -c -t -p' }),
  arch: (run) => plainWrapper(run) || `${SOME}\n`,
  xcrun: wrapper({ valued: '--sdk -sdk --toolchain', inert: ['-f', '--find'] }),
  retry: wrapper({ valued: '-t -d -s --times --delay' }),
  ...each('setpriv prlimit', wrapper({ valued: '--reuid --regid' })),
  cmake: ({ args: [mode, verb = '', ...rest], exec }) =>
    mode === '-E' ? exec([...(CMAKE_COMMANDS.get(verb) ?? [verb]), ...rest]) : undefined,
};
