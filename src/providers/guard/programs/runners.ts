// Package managers and other tools that run a program in an environment of their own making.
import { names } from '../facts/text.ts';
import { leadingOptions } from './options.ts';
import { each, type Program, type ProgramTable, type Run } from './program.ts';
import { type Wrapper, wrapper } from './wrappers.ts';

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

const NODE_RUNNER: Wrapper = {
  valued: '-p --package -w --workspace --filter -F',
  text: ['-c', '--call'],
  folder: ['-C', '--dir', '--prefix', '--cwd'],
};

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

/** Yarn and pnpm run an installed program that is named like a subcommand or a script. */
const installedProgram: Program = ({ name, args, exec }) => {
  if (args[0] === 'workspace') return exec([name, ...args.slice(2)]);
  const argv = args.slice(args[0] === 'run' ? 1 : 0);
  return INSTALLED_PROGRAMS.has(argv[0] ?? '') ? exec(argv) : undefined;
};

/** uv hands a script's name, or `-`, to Python. */
function withPython(program: Program): Program {
  const inPython = (argv: readonly string[]) => (/^-$|\.py$/.test(argv[0] ?? '') ? ['python', ...argv] : argv);
  return (run) => program({ ...run, exec: (argv, ...rest) => run.exec(inPython(argv), ...rest) });
}

/** For a program that has no table: `TOOL exec … -- PROGRAM` is how most tools run another. */
export const execSubcommand: Program = (run) => (run.args[0] === 'exec' ? afterSeparator(run) : undefined);

export const RUNNERS: ProgramTable = {
  dotenv: subcommands('run', { valued: '-e -f -c -v' }, ({ args, exec }) => exec(args)),
  ...each('npx bunx pnpx', withoutVersion(wrapper(NODE_RUNNER))),
  npm: withoutVersion(subcommands('exec x', NODE_RUNNER)),
  ...each('pnpm yarn', withoutVersion(subcommands('exec dlx', NODE_RUNNER, installedProgram))),
  uvx: wrapper({ valued: '--from --with -p --python' }),
  uv: withPython(
    subcommands('run', {
      valued: '--with --with-requirements --with-editable -p --python --project --package --env-file --extra --group',
      folder: ['--directory'],
    }),
  ),
  ...each(
    'poetry pipenv pdm hatch rye pipx pixi railway',
    subcommands('run', { valued: '-e --environment --service --spec', folder: ['-C', '--directory'] }),
  ),
  ...each('conda mamba micromamba', subcommands('run', { valued: '-n --name -p --prefix', folder: ['--cwd'] })),
  ...each('bundle composer rbenv pyenv asdf', subcommands('exec')),
  devcontainer: subcommands('exec', { valued: '--config', folder: ['--workspace-folder'] }),
  direnv: subcommands('exec', { skip: 1 }),
  ...each('aws-vault op doppler mise dotenvx infisical chamber lerna devbox terramate', afterSeparator),
  sops: ({ args, script }) => (args[0] === 'exec-env' ? script(args.at(-1) ?? '') : undefined),
  nix({ args, exec }) {
    const command = args.findIndex((arg) => arg === '-c' || arg === '--command');
    return command < 0 ? undefined : exec(args.slice(command + 1));
  },
};
