import type { Assignment, Command, CommandArgument, Function as FunctionNode } from 'unbash';
import { baseName } from '../facts/paths.ts';
import { STEP_WORK } from '../facts/recorder.ts';
import { BREAK, DOWNLOADED, NAMES_ONLY, names, UNKNOWN } from '../facts/text.ts';
import { programNamed } from '../programs/index.ts';
import { quote, type Run, unknownOutput } from '../programs/program.ts';
import { SHELL_BUILTINS } from '../programs/shell-builtins.ts';
import { withRedirects } from './redirects.ts';
import type { Shell } from './shell.ts';
import { forgetUnshownReads, startOf } from './unshown.ts';
import type { Expander } from './words.ts';

type Input = string | undefined;

/** The way back into the script's control flow, for functions, substitutions and nested shells. */
export interface Walker {
  script(source: string, shell: Shell, stdin: Input): string;
  node(node: FunctionNode['body'], shell: Shell, stdin: Input): string;
  expander(shell: Shell, stdin: Input): Expander;
}

/** `export $(cat .env | xargs)` loads a file without showing it, as `source` does. */
const LOADERS = names('export env eval source .');
const SUBSTITUTION = /^"?(?:[$<]\(|`)/;

/** The `[key]=` before an array's element. The brackets may have been read as a glob. */
const KEY = /^(?:\uFDD4|\[[^\]]*\])=/;

const DECLARERS = names('export declare typeset local readonly');

export function runCommand(node: Command, shell: Shell, stdin: Input, walker: Walker): string {
  const words = walker.expander(shell, stdin);
  const argv = node.name ? [...words.fields(node.name), ...argumentsOf(node, shell, words)] : [];
  const [name] = argv;
  const isDefined = name !== undefined && (shell.functions.has(name) || shell.aliases.has(name));
  const isBuiltin = name !== undefined && Object.hasOwn(SHELL_BUILTINS, name);
  const settings = node.prefix.filter((item) => item.type === 'Assignment');
  const scope = name === undefined || (isBuiltin && !isDefined && settings.length === 0) ? shell : shell.fork();
  const returns = scope !== shell && (isBuiltin || isDefined);
  if (returns) scope.locals = new Set(settings.map((setting) => setting.name ?? ''));
  for (const setting of settings) assign(setting, scope, words, name !== undefined);
  const run = (input: Input) => (name === undefined ? (input ?? '') : dispatch(argv, scope, input, walker));
  if (name === undefined && node.redirects.length === 0) return '';
  const output = withRedirects(node.redirects, shell, stdin, words, run);
  if (returns) shell.resumeFrom(scope);
  shell.lastArgument = argv.at(-1) ?? '';
  return output;
}

function argumentsOf(node: Command, shell: Shell, words: Expander): string[] {
  const command = node.name?.value ?? '';
  const expand = (arg: CommandArgument): string[] => {
    if (arg.type === 'Assignment') {
      if (!DECLARERS.has(command))
        return [`${arg.name}=${arg.value.type === 'Word' ? words.values(arg.value)[0] : UNKNOWN}`];
      assign(arg, shell, words, command === 'export');
      return [arg.name];
    }
    const start = startOf(shell);
    const fields = words.fields(arg);
    // With no program to run, `env` prints what it was given.
    const shows = command === 'env' && arg === node.args.at(-1);
    if (!LOADERS.has(command) || !SUBSTITUTION.test(arg.text) || shows) return fields;
    forgetUnshownReads(shell, start, NAMES_ONLY);
    return fields.map((field) => (field === UNKNOWN ? `${UNKNOWN}=${UNKNOWN}` : field));
  };
  return node.args.flatMap(expand);
}

function assign({ name, value, append, index }: Assignment, shell: Shell, words: Expander, exported: boolean): void {
  const isArray = value.type === 'ArrayValue';
  const elements = isArray ? value.elements.flatMap((word) => words.fields(word)) : [];
  const values = isArray ? [elements.map((each) => each.replace(KEY, '')).join(BREAK)] : words.values(value);
  const before = append || index ? shell.variables.get(name)?.[0] : undefined;
  const joint = before && (isArray || index) ? before + BREAK : (before ?? '');
  shell.variables.set(
    name,
    values.map((each) => joint + each),
    exported,
  );
}

function dispatch(argv: readonly string[], shell: Shell, stdin: Input, walker: Walker): string {
  const [name = '', ...args] = argv;
  const [body, alias] = [shell.functions.get(name), shell.aliases.get(name)];
  if ((!body && alias === undefined) || shell.active.includes(name)) return runProgram(argv, shell, stdin, walker);
  shell.active = [...shell.active, name];
  if (!body) return walker.script(`${alias} ${quote(args)}`, shell, stdin);
  shell.positional = args;
  return walker.node(body, shell, stdin);
}

/** The program that a script's first line names. */
function interpreterOf(script: string): string {
  return /^#! ?(?:\S*\/env )?(\S+)/.exec(script.slice(0, 256))?.[1] ?? 'sh';
}

function runProgram(argv: readonly string[], shell: Shell, stdin: Input, walker: Walker): string {
  const [path, ...args] = argv;
  if (path === undefined) return '';
  const { recorder, command: outer } = shell;
  recorder.spend(argv.reduce((sum, arg) => sum + arg.length + 1, STEP_WORK));
  if (path.startsWith(DOWNLOADED)) shell.runDownload();
  // zsh reads `=rm` as the path of rm, macOS finds `RM`, and WSL runs `git.exe`.
  const name = baseName(path)
    .replace(/^=|\.exe$/g, '')
    .toLowerCase();
  shell.command = { program: name, args, cwd: shell.cwd, host: shell.host?.name };
  recorder.facts.commands.push(shell.command);
  const run: Run = {
    name,
    args,
    stdin,
    shell,
    exec: (inner, where = shell, input = stdin) => runProgram(inner, where, input, walker),
    script: (source, where = shell.fork(true), input = stdin) => walker.script(source, where, input),
  };
  const written = (path.includes('/') && recorder.contents.get(shell.resolve(path))) || UNKNOWN;
  // A downloaded program is no more readable than one from a package manager. A downloaded script is.
  const isBinary = written.startsWith(DOWNLOADED) && !/\.(?:sh|bash|zsh|py|rb|pl|[cm]?js)$/.test(name);
  const program =
    written === UNKNOWN || isBinary ? programNamed(name) : () => run.exec([interpreterOf(written), ...argv]);
  const output = recorder.nested(() => program(run)) ?? unknownOutput(stdin);
  recorder.spend(output.length);
  shell.command = outer;
  return output;
}
