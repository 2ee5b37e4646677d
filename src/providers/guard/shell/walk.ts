// Follows a script's control flow. Every branch is taken to run, and each function returns what its part would print.
import {
  type AndOr,
  type CompoundList,
  type For,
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

/** Past this many passes, a loop's body is followed once, with all the values at a time. */
const MOST_REPEATS = 32;
/** Where a command of note may start in text that does not parse. */
const STRAY_COMMAND =
  /(?<![\w.-])(?:cd|rm|find|rsync|git|cat|curl|wget|dd|mkfs|psql|mysql|terraform|kubectl|aws|reins)\b[^\n;&(){}]*/g;

const MAKES_NOTHING = names('cd pushd echo ls pwd');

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
  return commands.every(({ program }) => MAKES_NOTHING.has(program)) && !statusOf(cwd) && statusOf(from) !== undefined;
}

function walk(node: PipelineNode | AndOr | CompoundList, shell: Shell, stdin: Input): string {
  shell.recorder.spend(STEP_WORK);
  switch (node.type) {
    case 'Command':
      return runCommand(node, shell, stdin, walker);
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
    case 'If': {
      const arms = [node, ...node.elif];
      for (const { clause } of arms) walkList(clause, shell, stdin);
      return walkBranches([...arms.map((arm) => arm.then), node.else], shell, stdin);
    }
    case 'Case':
      expander(shell, stdin).values(node.word);
      return walkBranches([...node.items.map((item) => item.body), undefined], shell, stdin);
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

function walkAndOr(node: AndOr, shell: Shell, stdin: Input): string {
  let output = '';
  for (const [at, command] of node.commands.entries()) {
    if (node.operators[at - 1] !== '||') output += walk(command, shell, stdin);
    else {
      const { cwd } = shell;
      const fallback = walkBranches([command, undefined], shell, stdin);
      shell.cwd = cwd;
      output ||= fallback;
    }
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

/** An absent branch is the way past all the others. */
function walkBranches(
  branches: readonly (PipelineNode | CompoundList | undefined)[],
  shell: Shell,
  stdin: Input,
): string {
  let output = '';
  const ends = branches.map((branch) => {
    const fork = shell.fork();
    if (branch) output += walk(branch, fork, stdin);
    return fork;
  });
  shell.variables.merge(ends.map((end) => end.variables));
  shell.cwd = ends.find((end) => end.cwd !== shell.cwd)?.cwd ?? shell.cwd;
  return output;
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
