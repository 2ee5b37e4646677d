// Programs that run another program, given as their remaining arguments.
import { lines, names, SOME, UNKNOWN } from '../facts/text.ts';
import { leadingOptions } from './options.ts';
import { each, type Program, type ProgramTable, quote, type Run } from './program.ts';
import { splitAssignment } from './shell-builtins.ts';

interface Wrapper {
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

function wrapper({ valued = '', skip = 0, folder = [], text = [], login = [], inert = [] }: Wrapper = {}): Program {
  const parse = leadingOptions([valued, ...folder, ...text].join(' '));
  return ({ args, shell, exec, script }) => {
    const own = parse(args);
    // Options may also follow the wrapper's own operands, as in `flock FILE -c TEXT`.
    const given = skip > 0 ? parse(own.operands.slice(skip)) : own;
    if (own.has('--help', '--version', ...inert)) return undefined;
    const child = shell.fork();
    child.cwd = shell.resolve(own.value(...folder) ?? '.');
    let start = 0;
    for (const word of given.operands) {
      const pair = splitAssignment(word);
      if (!pair && word !== '-') break;
      if (pair) child.variables.set(pair[0], [pair[1]], true);
      start++;
    }
    const argv = given.operands.slice(start);
    const source = given.value(...text) ?? own.value(...text);
    if (source !== undefined) return script(`${source} ${quote(argv)}`, child);
    return exec(argv.length === 0 && own.has(...login) ? ['sh'] : argv, child);
  };
}

/** A tool that is a wrapper only under some of its subcommands, such as `uv run`. */
function subcommands(verbs: string, inner: Wrapper = {}, otherwise?: Program): Program {
  const parse = leadingOptions(`${inner.valued ?? ''} ${inner.folder?.join(' ') ?? ''}`);
  const [accepted, program] = [verbs.split(' '), wrapper(inner)];
  return (run) => {
    const given = parse(run.args);
    const [verb = '', ...args] = given.operands;
    const shell = run.shell.fork();
    shell.cwd = shell.resolve(given.value(...(inner.folder ?? [])) ?? '.');
    return (accepted.includes(verb) ? program : otherwise)?.({
      ...run,
      shell,
      args: accepted.includes(verb) ? args : given.operands,
    });
  };
}

/** A tool that runs whatever follows `--`. */
function afterSeparator({ args, exec }: Run): string | undefined {
  return args.includes('--') ? exec(args.slice(args.indexOf('--') + 1)) : undefined;
}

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

const NODE_RUNNER: Wrapper = {
  valued: '-p --package -w --workspace --filter -F',
  text: ['-c', '--call'],
  folder: ['-C', '--dir', '--prefix', '--cwd'],
};
const plainWrapper = wrapper();
const nodeRunner = wrapper(NODE_RUNNER);

/** npm installs `name@version` and runs `name`. */
function withoutVersion(program: Program): Program {
  return (run) =>
    program({
      ...run,
      exec: ([name = '', ...args], ...rest) => run.exec([name.replace(/(?<=.)@[^@/]*$/, ''), ...args], ...rest),
    });
}

const INSTALLED_PROGRAMS = names(`rimraf del-cli shx reins cdk cdktf serverless sls sst wrangler prisma prettier eslint
  biome dotenv cross-env node tsx ts-node`);

/** Yarn and pnpm run an installed program that is named like a subcommand. */
const installedProgram: Program = (run) => (INSTALLED_PROGRAMS.has(run.args[0] ?? '') ? run.exec(run.args) : undefined);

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
    'nohup setsid busybox toybox unbuffer chronic noglob nocorrect fakeroot eatmydata cross-env shx valgrind torsocks',
    wrapper(),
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
  ...each('entr rlwrap tini dumb-init', wrapper()),
  arch: (run) => plainWrapper(run) || `${SOME}\n`,
  xcrun: wrapper({ valued: '--sdk -sdk --toolchain', inert: ['-f', '--find'] }),
  retry: wrapper({ valued: '-t -d -s --times --delay' }),
  ...each('setpriv prlimit', wrapper({ valued: '--reuid --regid' })),
  cmake: ({ args: [mode, verb = '', ...rest], exec }) =>
    mode === '-E' ? exec([...(CMAKE_COMMANDS.get(verb) ?? [verb]), ...rest]) : undefined,
  dotenv: subcommands('run', { valued: '-e -f -c -v' }, ({ args, exec }) => exec(args)),
  ...each('npx bunx pnpx', withoutVersion(nodeRunner)),
  npm: withoutVersion(subcommands('exec x', NODE_RUNNER)),
  ...each('pnpm yarn', withoutVersion(subcommands('exec dlx', NODE_RUNNER, installedProgram))),
  uvx: wrapper({ valued: '--from --with -p --python' }),
  uv: subcommands('run', {
    valued: '--with -p --python --project --env-file --extra --group',
    folder: ['--directory'],
  }),
  ...each('poetry pipenv pdm hatch rye pipx pixi railway', subcommands('run')),
  ...each('conda mamba micromamba', subcommands('run', { valued: '-n --name -p --prefix', folder: ['--cwd'] })),
  ...each('bundle rbenv pyenv asdf', subcommands('exec')),
  direnv: subcommands('exec', { skip: 1 }),
  ...each('aws-vault op doppler mise dotenvx infisical chamber lerna devbox', afterSeparator),
  nix({ args, exec }) {
    const command = args.findIndex((arg) => arg === '-c' || arg === '--command');
    return command < 0 ? undefined : exec(args.slice(command + 1));
  },
  xargs,
  parallel,
};
