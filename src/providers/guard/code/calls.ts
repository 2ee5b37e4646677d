// What the functions of the standard libraries do to files, processes and databases, by the function's last name.
import type { Access } from '../facts/facts.ts';
import { expandHome, parentOf } from '../facts/paths.ts';
import { asGlob, byName, DEEP, DOWNLOADED, FRESH, SOME, STAR, UNKNOWN } from '../facts/text.ts';
import type { Run } from '../programs/program.ts';
import { variableValues } from '../shell/parameters.ts';
import { CLOUD_CALLS } from './cloud-calls.ts';

export type Runner = Pick<Run, 'shell' | 'exec' | 'script'>;

export interface Value {
  /** As a string or a path. */
  readonly text: string;
  /** For a name that the code never set, such as a module: that name. */
  readonly name?: string;
  /** For an object. */
  readonly fields?: ReadonlyMap<string, Value>;
  /** For a list. */
  readonly items?: readonly string[];
}

export interface FunctionCall {
  /** What stands before the dot. */
  readonly receiver: Value | undefined;
  readonly args: readonly Value[];
  /** Keyword arguments, and the fields of an options object. */
  readonly named: ReadonlyMap<string, Value>;
  readonly runner: Runner;
}

/** Returns the call's value, if anything is known of it. */
export type Behaviour = (call: FunctionCall) => string | undefined;

const first = ({ args, named }: FunctionCall) => (args[0] ?? named.get('path') ?? named.get('file'))?.text ?? UNKNOWN;

/** The path that a call is about: `Path(p).unlink()` has it before the dot, and `os.unlink(p)` after. */
function subject(call: FunctionCall): string {
  return call.receiver && call.receiver.name === undefined && call.receiver.text !== UNKNOWN
    ? call.receiver.text
    : first(call);
}

function touches(access: Access, recursive = false, path = first): Behaviour {
  return (call) => {
    const option = call.named.get('recursive') ?? call.args[1]?.fields?.get('recursive');
    const details = { recursive: recursive || (option !== undefined && option.name !== 'false') };
    for (const each of call.args[0]?.items ?? [path(call)]) call.runner.shell.touch(access, each, details);
    return undefined;
  };
}

/** For a name so common that it only counts on these modules. The empty name is a call with no dot. */
function onModules(modules: RegExp, behaviour: Behaviour): Behaviour {
  return (call) => (modules.test(call.receiver ? (call.receiver.name ?? '?') : '') ? behaviour(call) : undefined);
}

function joined({ receiver, args }: FunctionCall): string | undefined {
  if (args[0]?.items) return args[0].items.join(receiver?.text);
  if (receiver?.items) return receiver.items.join(args[0]?.text ?? ',');
  return args.map(({ text }) => text).join('/');
}

/** Like `joined`, but an absolute part starts the path again. */
function resolved({ receiver, args }: FunctionCall): string {
  const parts = [...(receiver && receiver.name === undefined ? [receiver] : []), ...args].map(({ text }) => text);
  return (
    parts
      .slice(
        Math.max(
          0,
          parts.findLastIndex((part) => part[0] === '/'),
        ),
      )
      .join('/') || '.'
  );
}

function open(call: FunctionCall): string | undefined {
  const path = subject(call);
  if (path.includes('://')) return DOWNLOADED;
  const mode = (call.named.get('mode') ?? call.args[path === first(call) ? 1 : 0])?.text ?? 'r';
  call.runner.shell.touch(mode[0] === 'w' ? 'write' : /^[ax]/.test(mode) ? 'append' : 'read', path);
  return undefined;
}

/** Perl's `open(HANDLE, "<", PATH)` or `open(HANDLE, "<PATH")`, put in the order that the other languages use. */
function perlOpen(call: FunctionCall): FunctionCall {
  const mode = { '<': 'r', '>': 'w', '>>': 'a' }[call.args.at(-2)?.text.slice(0, 2) ?? ''];
  const path = call.args.at(-1);
  if (mode && path) return { ...call, args: [path, { text: mode }] };
  const [, sign, joined = ''] = /^(<|>>?) ?(.+)/s.exec(path?.text ?? '') ?? [];
  return sign ? perlOpen({ ...call, args: [{ text: sign }, { text: joined }] }) : call;
}

function spawn({ args, named, runner }: FunctionCall): string | undefined {
  const [command, rest] = args;
  if (!command) return undefined;
  const shell = runner.shell.fork(true);
  shell.cwd = shell.resolve(named.get('cwd')?.text ?? '.');
  const argv = command.items ?? (rest?.items && [command.text, ...rest.items]);
  if (argv) return runner.exec(argv, shell, named.get('input')?.text ?? '');
  const separate = args.length > 1 && args.every(({ text }) => text !== UNKNOWN);
  return separate
    ? runner.exec(
        args.map(({ text }) => text),
        shell,
        '',
      )
    : runner.script(command.text, shell, '');
}

function copies(program: string): Behaviour {
  return ({ args: [source, target], runner }) =>
    source && target && runner.exec([program, '--', source.text, target.text]);
}

function query(call: FunctionCall): undefined {
  const database = call.receiver?.text ?? UNKNOWN;
  // A regular expression has an `exec` too.
  if (!database.endsWith('/')) call.runner.shell.query('sql', first(call), database);
}

/** A driver's call that does what this statement does. */
function states(language: 'mongo' | 'redis', statement: string): Behaviour {
  return ({ runner }) => void runner.shell.query(language, statement, language);
}

/** A connection stands for its database, unless the address could hold a password. */
function connect(call: FunctionCall): string | undefined {
  if (call.args.length === 0) return call.receiver?.name === 'duckdb' ? ':memory:' : call.receiver?.text;
  const address = first(call)
    .replace(/^sqlite:\/\/$/, ':memory:')
    .replace(/^sqlite:\/\/\//, '');
  return /[@=]/.test(address) ? undefined : address;
}

/** A format string with its places filled in order. */
export function filledIn(format: string, place: RegExp, values: readonly string[], { shell }: Runner): string {
  shell.recorder.spend(format.length);
  return format.split(place).reduce((text, piece, at) => text + (values[at - 1] ?? UNKNOWN) + piece);
}

const PROCESS_MODULES = /^(?:|os|subprocess|sp|child_process|childProcess|cp|pty|Kernel|Bun|IO|shell)$/;
const FILE_MODULES = /^(?:|os|shutil|fs|fse|fsp|promises|fs-extra|File|FileUtils|IO|Deno|Bun)$/;
const spawns = onModules(PROCESS_MODULES, spawn);

export const BEHAVIOURS = byName<Behaviour>({
  ...CLOUD_CALLS,
  'rmtree rm_rf rm_r remove_dir remove_entry remove_entry_secure remove_tree rimraf rimrafSync': touches(
    'delete',
    true,
  ),
  'removeSync emptyDirSync emptyDir': touches('delete', true),
  'rm rmSync rmdir rmdirSync': touches('delete'),
  'unlink unlinkSync': touches('delete', false, subject),
  remove: (call) =>
    onModules(FILE_MODULES, touches('delete', /^(?:fse|fs-extra)$/.test(call.receiver?.name ?? '')))(call),
  sync: onModules(/^rimraf$/, touches('delete', true)),
  'readFile readFileSync createReadStream readTextFile readTextFileSync file_get_contents readfile': touches('read'),
  'read_text read_bytes': touches('read', false, subject),
  'read readlines file': (call) => (call.args.length > 0 ? touches('read')(call) : call.receiver?.text),
  dotenv_values: touches('read', false, ({ args }) => args[0]?.text ?? '.env'),
  'writeFile writeFileSync createWriteStream writeTextFile file_put_contents truncateSync': touches('write'),
  'write_text write_bytes': touches('write', false, subject),
  write: onModules(/^(?:File|IO|Bun)$/, touches('write')),
  'appendFile appendFileSync': touches('append'),
  'open openSync fopen': (call) => open(perlOpen(call)),
  'copy copy2 copyfile copyFile copyFileSync cpSync cp': onModules(FILE_MODULES, copies('cp')),
  'move rename renameSync mv': onModules(FILE_MODULES, copies('mv')),
  'system popen run call check_call check_output Popen getoutput getstatusoutput spawn shell_exec passthru': spawns,
  'execSync execFile execFileSync spawnSync execa execaSync': spawn,
  'exec eval'(call) {
    if (first(call).startsWith(DOWNLOADED)) call.runner.shell.runDownload();
    return call.receiver && !PROCESS_MODULES.test(call.receiver.name ?? '?') ? query(call) : spawn(call);
  },
  'execute executescript exec_driver_sql query prepare $executeRaw $executeRawUnsafe': query,
  raw: (call) => (call.receiver?.name === 'String' ? first(call) : query(call)),
  'connect begin create_engine Database DatabaseSync better-sqlite3': connect,
  'dropDatabase drop_database dropCollection drop_collection': states('mongo', 'db.dropDatabase()'),
  'flushall flushAll flushdb flushDb': states('redis', 'FLUSHALL'),
  'cursor decode strip trim toString as_posix': ({ receiver }) => receiver?.text,
  'text sql': ({ receiver, args }) => (args[0] ?? receiver)?.text,
  'urlopen fetch': () => DOWNLOADED,
  'get getenv'({ receiver, args: [name, fallback], runner }) {
    if (/^(?:requests|httpx)$/.test(receiver?.name ?? '')) return DOWNLOADED;
    if (!name || !/^(?:os|environ|env|ENV)$/.test(receiver?.name ?? 'os')) return undefined;
    return runner.shell.variables.get(name.text)?.[0] ?? fallback?.text ?? variableValues(name.text, runner.shell)[0];
  },
  chdir(call) {
    call.runner.shell.cwd = call.runner.shell.resolve(first(call));
    return undefined;
  },
  join: joined,
  'Path PurePath PosixPath Pathname joinpath resolve absolute abspath realpath normpath normalize str String': resolved,
  'expanduser expand_path': (call) => expandHome(subject(call), call.runner.shell.home),
  expandvars: (call) =>
    first(call).replace(/\$\{?(\w+)\}?/g, (_, name) => variableValues(name, call.runner.shell)[0] ?? ''),
  'home homedir': ({ runner }) => runner.shell.home,
  'cwd getcwd pwd': ({ runner }) => runner.shell.cwd,
  dirname: (call) => parentOf(call.runner.shell.resolve(first(call))),
  'tmpdir gettempdir': () => '/tmp',
  'mkdtemp mkdtempSync mktmpdir tempdir TemporaryDirectory': ({ args }) => `${args[0]?.text ?? '/tmp/'}${FRESH}`,
  'glob iglob globSync': (call) =>
    subject(call) === first(call) ? asGlob(first(call)) : `${subject(call)}/${asGlob(first(call))}`,
  rglob: (call) => `${subject(call)}/${DEEP}/${asGlob(first(call))}`,
  'iterdir scandir': (call) => `${subject(call)}/${STAR}`,
  'listdir readdirSync': () => STAR,
  walk: (call) => `${first(call)}/${DEEP}/${SOME}`,
  format: ({ receiver, args, runner }) =>
    receiver &&
    filledIn(
      receiver.text,
      /\{\w*\}/,
      args.map(({ text }) => text),
      runner,
    ),
});
