// sed and awk, as far as the short programs that agents give them can be told apart.
import { lines, NAMES_ONLY, SOME } from '../facts/text.ts';
import { edit } from './editors.ts';
import { options } from './options.ts';
import { each, type ProgramTable, type Run, read, unknownOutput } from './program.ts';

const sedOptions = options('-e -f -l --expression --file');

/** Whether a sed command cuts or masks the value in every `NAME=value`. */
function hidesValues(command: string): boolean {
  const [, pattern = '', replacement = '&'] = command[0] === 's' ? command.split(command.charAt(1)) : [];
  const bare = pattern.replace(/[\\()]/g, '');
  return (
    !replacement.includes('&') && /\.[*+]\$?$/.test(pattern) && /^\^?(?:\[[^\]]+\][*+]?){0,2}=\.[*+]\$?$/.test(bare)
  );
}

/** The lines of `text`, each put in a template, as when a list of names is made into a list of commands. */
function eachLine({ shell }: Run, text: string, fill: (line: string) => string): string {
  return lines(text)
    .map((line) => {
      const filled = fill(line);
      shell.recorder.spend(filled.length);
      return `${filled}\n`;
    })
    .join('');
}

function sed(run: Run): string {
  // BSD's -i takes a suffix, which is nearly always empty.
  const given = sedOptions(
    run.args
      .filter((arg, at) => arg !== '' || run.args[at - 1] !== '-i')
      .map((arg) => arg.replace(/^(-[nErs]*i)\W.*/s, '$1')),
  );
  const scripts = given.has('-e', '--expression', '-f', '--file')
    ? given.values('-e', '--expression')
    : given.operands.splice(0, 1);
  if (given.has('-i', '-I', '--in-place')) return edit(run, given.operands);
  const text = read(run, given.operands);
  const commands = scripts.flatMap((script) => script.split(/; */)).filter((each) => !/^\/.*\/d$/.test(each));
  if (commands.length === 1 && hidesValues(commands[0] ?? '')) return NAMES_ONLY;
  if (commands.every((command) => /^[\d,$]+[dpq]$/.test(command)) && scripts.length > 0) return text;
  const prefix = scripts.length === 1 ? /^s([/|#])\^\1([^&\\]*)\1$/.exec(scripts[0] ?? '')?.[2] : undefined;
  return prefix === undefined ? unknownOutput(text) : eachLine(run, text, (line) => prefix + line);
}

const awkOptions = options('-F -v -f -i --file --assign --field-separator');

/** The output of an awk program that prints only its own text, counts, and the name in each `NAME=value`. */
function valuelessOutput(program: string, separator: string | undefined): string | undefined {
  const printed = /^[^{};\n]*\{ ?printf? ([^\s{};][^{};]*);? ?\}$/.exec(program)?.[1];
  const fields = printed?.replace(/"[^"]*"|length\(\$\d\)|(?<!\$)N[RF]|[ ,]/g, '');
  if (fields === '') return SOME;
  return fields === '$1' && separator === '=' ? NAMES_ONLY : undefined;
}

function awk(run: Run): string {
  const given = awkOptions(run.args);
  const program = given.has('-f', '--file') ? '' : (given.operands.shift() ?? '');
  const files = given.operands.filter((operand) => !/^\w+=/.test(operand));
  if (given.value('-i') === 'inplace') return edit(run, files);
  for (const [, command = ''] of program.matchAll(/\bsystem\("([^"]*)"\)/g)) run.script(command);
  const text = read(run, files);
  // With no action, it only chooses among the lines.
  if (/^[^{}]+$/.test(program)) return text;
  const [, before, field, after = ''] =
    /^[^{}]*\{ ?print "([^"]*)" ?\$(\d+|NF)(?: ?"([^"]*)")? ?\}$/.exec(program) ?? [];
  if (before === undefined) return valuelessOutput(program, given.value('-F')) ?? unknownOutput(text);
  const isWhole = (line: string) => field === '0' || (field === '1' && !given.has('-F') && !/\s/.test(line));
  return eachLine(run, text, (line) => before + (isWhole(line) ? line : unknownOutput(line)) + after);
}

export const STREAM_EDITORS: ProgramTable = { sed, ...each('awk gawk mawk nawk', awk) };
