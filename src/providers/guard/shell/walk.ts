// Follows a script's control flow. Every branch is taken to run, and each function returns what its part would print.
import {
  type AndOr,
  type Command,
  type CompoundList,
  type For,
  type If,
  type ParsedScript,
  type PipelineNode,
  parse,
  type Select,
} from 'unbash';
import { statusOf } from '../facts/disk.ts';
import { STEP_WORK } from '../facts/recorder.ts';
import { names, shown, UNKNOWN } from '../facts/text.ts';
import { runCommand, type Walker } from './command.ts';
import { withRedirects } from './redirects.ts';
import type { Shell } from './shell.ts';
import { forgetUnshownReads, startOf } from './unshown.ts';
import { Expander } from './words.ts';

type Input = string | undefined;
type Step = PipelineNode | AndOr | CompoundList;

/** Past this many passes, a loop's body is followed once, with all the values at a time. */
const MOST_REPEATS = 32;
/** Where a command of note may start in text that does not parse. */
const STRAY_COMMAND =
  /(?<![\w.-])(?:cd|rm|find|rsync|git|cat|curl|wget|dd|mkfs|psql|mysql|terraform|kubectl|aws|reins)\b[^\n;&(){}]*/g;

const MAKES_NOTHING = names('cd pushd echo ls pwd');
const MOVES = names('cd pushd');
const TESTS = names('[ test');
/** What follows a branch that ends in one of these does not run after it. The last few are scripts' usual helpers. */
const LEAVES = names('exit return continue die fail fatal abort usage');

const walker: Walker = { script: walkScript, node: walk, expander };

function expander(shell: Shell, stdin: Input): Expander {
  return new Expander(shell, stdin, walkParsed);
}

/** Records all that a shell would do with this text. */
export function walkScript(source: string, shell: Shell, stdin?: string): string {
  shell.recorder.spend(STEP_WORK + source.length);
  const script = parse(source.replaceAll('\r\n', '\n'));
  const output = walkParsed(script, shell, stdin);
  const firstError = script.errors?.[0];
  if (firstError) {
    // Another shell, such as zsh, may accept what bash does not. Judge whatever looks like a command in the rest.
    const rest = source.slice(source.lastIndexOf('\n', firstError.pos) + 1);
    const stray = shell.fork();
    for (const [text] of rest.matchAll(STRAY_COMMAND)) walkParsed(parse(text.replace(/["'`]/g, '')), stray, undefined);
  }
  return output;
}

function walkParsed(script: ParsedScript, shell: Shell, stdin: Input): string {
  for (const { message } of script.errors ?? [])
    shell.recorder.facts.gaps.add(/depth|nest/.test(message) ? 'limit' : 'syntax');
  return walkList(script, shell, stdin);
}

function walkList(list: Pick<CompoundList, 'commands'>, shell: Shell, stdin: Input): string {
  return shell.recorder.nested(() => {
    let output = '';
    for (const { command, background } of list.commands) {
      const { cwd } = shell;
      output += walk(command, background ? shell.fork() : shell, stdin);
      if (command.type === 'Command' && shell.cwd !== cwd && cdFails(shell, cwd)) shell.cwd = cwd;
    }
    return output;
  });
}

/** After `cd typo; rm -rf *` the shell is still where it was. That is certain only if nothing could have made the folder. */
function cdFails({ cwd, host, recorder }: Shell, from: string): boolean {
  const { commands } = recorder.facts;
  if (host || commands.length > 8 || shown(cwd) !== cwd) return false;
  if (!commands.every(({ program }) => MAKES_NOTHING.has(program)) || statusOf(cwd)) return false;
  // In a dry run on a project that does not exist, a missing folder proves nothing.
  return statusOf(from) !== undefined && statusOf(recorder.surroundings.projectRoot) !== undefined;
}

function walk(node: Step, shell: Shell, stdin: Input): string {
  shell.recorder.spend(STEP_WORK);
  switch (node.type) {
    case 'Command':
      return walkCommand(node, shell, stdin);
    case 'CompoundList':
      return walkList(node, shell, stdin);
    case 'AndOr':
      return walkAndOr(node, shell, stdin);
    case 'Pipeline':
      return walkPipeline(node.commands, shell, stdin);
    case 'Redirected':
      return withRedirects(node.redirects, shell, stdin, expander(shell, stdin), (input) =>
        walk(node.command, shell, input),
      );
    case 'Subshell':
    case 'Coproc':
      return walk(node.body, shell.fork(), stdin);
    case 'BraceGroup':
      return walkList(node.body, shell, stdin);
    case 'If':
      return walkIf(node, shell, stdin);
    case 'Case': {
      expander(shell, stdin).values(node.word);
      const ways = node.items.map((item) => wayThrough(item.body, shell, stdin));
      const hasDefault = node.items.some((item) => item.pattern.some((word) => word.text === '*'));
      return join(hasDefault ? ways : [...ways, wayThrough(undefined, shell, stdin)], shell);
    }
    case 'For':
    case 'Select':
      return walkLoop(node, shell, stdin);
    case 'While':
      return walkList(node.clause, shell, stdin) + walkList(node.body, shell, stdin);
    case 'ArithmeticFor':
      for (const sum of [node.initialize, node.test, node.update]) if (sum) expander(shell, stdin).substitutionsIn(sum);
      return walkList(node.body, shell, stdin);
    case 'Function':
      shell.functions.set(node.name.value, node.body);
      return '';
    case 'TestCommand': {
      const test = node.expression.type === 'TestNot' ? node.expression.operand : node.expression;
      const args = test.type === 'TestUnary' ? [test.operator, test.operand.value] : [];
      shell.recorder.facts.commands.push({ program: '[[', args, cwd: shell.cwd, host: shell.host?.name });
      expander(shell, stdin).substitutionsIn(node);
      return '';
    }
    case 'ArithmeticCommand':
      expander(shell, stdin).substitutionsIn(node);
      return '';
  }
}

/** Follows the command in each folder that the shell may be in. */
function walkCommand(node: Command, shell: Shell, stdin: Input): string {
  const { elsewhere } = shell;
  shell.elsewhere = [];
  const others = elsewhere.flatMap((cwd) => {
    const fork = Object.assign(shell.fork(), { cwd });
    runCommand(node, fork, stdin, walker);
    return fork.folders;
  });
  const output = runCommand(node, shell, stdin, walker);
  shell.folders = [...shell.folders, ...others];
  return output;
}

function endsIn(programs: ReadonlySet<string>, node: Step | undefined): boolean {
  if (node?.type === 'BraceGroup') return endsIn(programs, node.body);
  if (node?.type === 'CompoundList') return endsIn(programs, node.commands.at(-1)?.command);
  return node?.type === 'Command' && programs.has(node.name?.value ?? '');
}

function walkIf(node: If, shell: Shell, stdin: Input): string {
  const ways = [node, ...node.elif].map(({ clause, then }) => {
    const { folders } = shell;
    walkList(clause, shell, stdin);
    const way = wayThrough(then, shell, stdin);
    // The later branches run only if that `cd` failed.
    if (endsIn(MOVES, clause)) shell.folders = folders;
    return way;
  });
  return join([...ways, wayThrough(node.else, shell, stdin)], shell);
}

function walkAndOr(node: AndOr, shell: Shell, stdin: Input): string {
  const [first, ...rest] = node.commands;
  if (!first || !(first.type === 'TestCommand' || endsIn(TESTS, first)) || node.operators.includes('||'))
    return walkChain(node, shell, stdin);
  // `[ TEST ] && …` is an `if` by another name.
  walk(first, shell, stdin);
  const end = shell.fork();
  const output = walkChain({ commands: rest, operators: [] }, end, stdin);
  return join([{ end, output, goesOn: !endsIn(LEAVES, rest.at(-1)) }, wayThrough(undefined, shell, stdin)], shell);
}

function walkChain(
  chain: { commands: readonly Step[]; operators: readonly string[] },
  shell: Shell,
  stdin: Input,
): string {
  let output = '';
  let onFailure = shell.folders;
  for (const [at, command] of chain.commands.entries()) {
    if (chain.operators[at - 1] !== '||') {
      const { folders } = shell;
      output += walk(command, shell, stdin);
      onFailure = endsIn(MOVES, command) ? folders : shell.folders;
      continue;
    }
    const fallback = wayThrough(command, shell, stdin, onFailure);
    // `cd build || echo failed` is no worse than `cd build`, so only a fallback that moves adds a folder.
    const moves = endsIn(MOVES, command) || fallback.end.folders.some((folder) => !onFailure.includes(folder));
    const printed = join(
      [wayThrough(undefined, shell, stdin), { ...fallback, goesOn: fallback.goesOn && moves }],
      shell,
    );
    output ||= printed;
  }
  return output;
}

function walkPipeline(stages: readonly PipelineNode[], shell: Shell, stdin: Input): string {
  const start = startOf(shell);
  let stream = stdin;
  for (const stage of stages) {
    shell.recorder.spend(stream?.length ?? 0);
    stream = walk(stage, stages.length > 1 ? shell.fork() : shell, stream);
  }
  forgetUnshownReads(shell, start, stream ?? '');
  return stream ?? '';
}

/** One way through a choice: the state that it ends in, what it prints, and whether the script goes on from there. */
interface Way {
  readonly end: Shell;
  readonly output: string;
  readonly goesOn: boolean;
}

/** An absent branch is the way past all the others. */
function wayThrough(branch: Step | undefined, shell: Shell, stdin: Input, folders = shell.folders): Way {
  const end = Object.assign(shell.fork(), { folders });
  return { end, output: branch ? walk(branch, end, stdin) : '', goesOn: !endsIn(LEAVES, branch) };
}

/** After a choice, the shell may be in the state that any of the ways left. */
function join(ways: readonly Way[], shell: Shell): string {
  const ends = ways.filter((way) => way.goesOn).map((way) => way.end);
  shell.variables.merge(ways.map((way) => way.end.variables));
  shell.folders = ends.flatMap((end) => end.folders);
  shell.stack = (ends[0] ?? shell).stack;
  return ways.map((way) => way.output).join('');
}

function walkLoop(node: For | Select, shell: Shell, stdin: Input): string {
  const words = expander(shell, stdin);
  const items = node.wordlist?.flatMap((word) => words.fields(word)) ?? shell.positional ?? [UNKNOWN];
  const { repeats } = shell;
  const passes = repeats * items.length <= MOST_REPEATS ? items.map((item) => [item]) : [items];
  shell.repeats *= passes.length;
  let output = '';
  for (const values of passes) {
    shell.variables.set(node.name.value, values);
    output += walkList(node.body, shell, stdin);
  }
  shell.repeats = repeats;
  return output;
}
