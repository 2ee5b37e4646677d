// Programs that show what is in files. One that prints only a count, a digest or a yes or no returns SOME.
import { asGlob, DEEP, DOWNLOADED, isUnknown, lines, SOME, STAR, UNKNOWN } from '../facts/text.ts';
import type { Shell } from '../shell/shell.ts';
import { edit } from './editors.ts';
import { flagsOf, type Options, options } from './options.ts';
import { each, type Program, type ProgramTable, type Run, unknownOutput } from './program.ts';

/** Records the reading of `files`, or of the input if there are none, and gives the text. */
function read({ shell, stdin }: Run, files: readonly string[]): string {
  for (const file of files) shell.touch('read', file);
  return (files.length > 0 ? files : ['-']).map((file) => shell.contentOf(file, stdin)).join('');
}

/** Passes on some of the lines, so a listing of everything is no longer that. */
function narrowed(text: string): string {
  return text.replaceAll(STAR, SOME);
}

function reader(valued: string, output: (text: string) => string): Program {
  const parse = options(valued);
  return (run) => output(read(run, parse(run.args).operands));
}

/** Records a search of all below `root`, or of the files there that match one of the globs. */
export function searchTree(shell: Shell, root: string, globs: readonly string[]): void {
  shell.touch('search', root, { recursive: globs.every((glob) => glob[0] === '!' || /^[*/]+$/.test(glob)) });
  for (const glob of globs) {
    shell.recorder.spend(glob.length);
    const [, before = glob, choices = '', after = ''] = /^([^{]*)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
    if (glob[0] === '!') continue;
    for (const choice of choices.split(','))
      shell.touch('search', `${root}/${DEEP}/${asGlob(before + choice + after)}`);
  }
}

const SEARCH_VALUED = `-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context --include
  --exclude --exclude-dir`;
const grepOptions = options(`${SEARCH_VALUED} -d -D`);
const ripgrepOptions = options(`${SEARCH_VALUED} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --sort
  --max-depth --color --ignore --ignore-file`);

function search(run: Run, given: Options, recursive: boolean): string {
  const files = given.operands.slice(given.has('-e', '--regexp', '-f', '--file', '--files') ? 0 : 1);
  if (given.has('-l', '-L', '--files-with-matches', '--files-without-match', '--files')) {
    return (files.length > 0 ? files : ['.'])
      .map((root) => (recursive ? `${root}/${DEEP}/${SOME}\n` : `${narrowed(root)}\n`))
      .join('');
  }
  const pattern = given.value('-e', '--regexp') ?? given.operands[0] ?? '';
  const namesOnly =
    given.has('-o', '--only-matching') && /^\^(?:\[\^#?=#?\]|\[[\w-]+\]|\\w|\w|\\?[+*])+(?:=|\(\?==\))?$/.test(pattern);
  if (namesOnly || given.has('-q', '--quiet', '--silent', '-c', '--count')) return SOME;
  if (!recursive || (files.length === 0 && run.stdin !== undefined)) {
    const text = read(run, files);
    return given.has('-v', '--invert-match') ? text : narrowed(text);
  }
  const globs = given.values('--include', '-g', '--glob', '--iglob');
  for (const root of files.length > 0 ? files : ['.']) searchTree(run.shell, root, globs);
  return UNKNOWN;
}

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
  if (commands.length === 1 && hidesValues(commands[0] ?? '')) return SOME;
  if (commands.every((command) => /^[\d,$]+[dpq]$/.test(command)) && scripts.length > 0) return text;
  const prefix = scripts.length === 1 ? /^s([/|#])\^\1([^&\\]*)\1$/.exec(scripts[0] ?? '')?.[2] : undefined;
  return prefix === undefined ? unknownOutput(text) : eachLine(run, text, (line) => prefix + line);
}

const awkOptions = options('-F -v -f -i --file --assign --field-separator');

function awk(run: Run): string {
  const given = awkOptions(run.args);
  const program = given.has('-f', '--file') ? '' : (given.operands.shift() ?? '');
  const files = given.operands.filter((operand) => !/^\w+=/.test(operand));
  if (given.value('-i') === 'inplace') return edit(run, files);
  for (const [, command = ''] of program.matchAll(/\bsystem\("([^"]*)"\)/g)) run.script(command);
  const text = read(run, files);
  const namesOnly = given.value('-F') === '=' && /^[^{}]*\{ ?print \$1;? ?\}$/.test(program);
  if (namesOnly) return SOME;
  // With no action, it only chooses among the lines.
  if (/^[^{}]+$/.test(program)) return text;
  const [, before, field, after = ''] =
    /^[^{}]*\{ ?print "([^"]*)" ?\$(\d+|NF)(?: ?"([^"]*)")? ?\}$/.exec(program) ?? [];
  if (before === undefined) return unknownOutput(text);
  const isWhole = (line: string) => field === '0' || (field === '1' && !given.has('-F') && !/\s/.test(line));
  return eachLine(run, text, (line) => before + (isWhole(line) ? line : unknownOutput(line)) + after);
}

const cutOptions = options('-d -f -c -b --delimiter --fields');
const jqOptions = options('-f --from-file --indent -o -p');

function jq(run: Run): string {
  const pairs = run.args.flatMap((arg, at) =>
    /^--(?:arg|argjson|rawfile|slurpfile)$/.test(arg) ? [at + 1, at + 2] : [],
  );
  const skipped = new Set(pairs);
  const loaded = run.args.filter((_, at) => /^--(?:raw|slurp)file$/.test(run.args[at - 2] ?? ''));
  const given = jqOptions(run.args.filter((_, at) => !skipped.has(at)));
  if (/^(?:e|eval)$/.test(given.operands[0] ?? '')) given.operands.shift();
  const files = given.operands.slice(given.has('-f', '--from-file') ? 0 : 1);
  return given.has('-i', '--inplace', '--in-place')
    ? edit(run, files)
    : unknownOutput(read(run, [...loaded, ...files]));
}

const base64Options = options('-w -b -o --wrap');

function base64(run: Run): string {
  const given = base64Options(run.args);
  const text = read(run, given.operands);
  return given.has('-d', '-D', '--decode') && !isUnknown(text)
    ? Buffer.from(text, 'base64').toString()
    : unknownOutput(text);
}

const sortOptions = options('-k -t -o -S --output');

const whole = (text: string) => text;

/** These neither keep nor send what passes through them. */
const TEXT_TOOLS: ProgramTable = {
  ...each('cat tac less more most bat batcat', reader('', whole)),
  ...each('sort uniq', (run) => {
    const given = sortOptions(run.args);
    const text = read(run, given.operands);
    run.shell.touch('write', given.value('-o', '--output') ?? '');
    return text;
  }),
  ...each('head tail', reader('-n -c --lines --bytes', narrowed)),
  ...each('tr envsubst', ({ stdin }) => stdin),
  ...each(
    'nl od xxd hexdump hd strings rev paste column fold fmt pr expand iconv base32 zcat zless bzcat xzcat shuf comm join glow pygmentize',
    reader('', unknownOutput),
  ),
  ...each('wc cksum sum md5 md5sum shasum sha1sum sha256sum sha512sum b2sum', () => SOME),
  ...each('grep egrep fgrep zgrep ggrep', (run) => {
    const given = grepOptions(run.args);
    return search(run, given, given.has('-r', '-R', '--recursive', '--dereference-recursive'));
  }),
  ...each('rg ag ack', (run) => search(run, ripgrepOptions(run.args), true)),
  ...each('diff sdiff colordiff diff3 delta', (run) => {
    const given = flagsOf(run.args);
    return given.has('-q', '--brief') ? SOME : unknownOutput(read(run, given.operands));
  }),
  cut(run) {
    const given = cutOptions(run.args);
    const text = read(run, given.operands);
    const namesOnly = given.value('-d', '--delimiter') === '=' && given.value('-f', '--fields') === '1';
    return namesOnly && !given.has('--complement') && !text.includes(DOWNLOADED) ? SOME : unknownOutput(text);
  },
  sed,
  ...each('awk gawk mawk nawk', awk),
  ...each('jq yq', jq),
  base64,
};

export function isTextTool(program: string): boolean {
  return Object.hasOwn(TEXT_TOOLS, program);
}

const gpgOptions = options('-o --output --passphrase --passphrase-file');
const pvOptions = options('-o --output -s -L -N');

function openssl({ args, shell }: Run): undefined {
  const after = (flag: string) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
  const showsKey = /^(?:rsa|ec|pkey|pkcs8|pkcs12|base64|enc)$/.test(args[0] ?? '') && !args.includes('-pubout');
  const printed = args.includes('-text') || !(args.includes('-noout') || args.includes('-out'));
  if (showsKey && printed) shell.touch('read', after('-in') ?? '');
  for (const flag of ['-out', '-keyout']) shell.touch('write', after(flag) ?? '');
}

export const READERS: ProgramTable = {
  ...TEXT_TOOLS,
  ...each('xclip uuencode qrencode lp lpr', reader('', unknownOutput)),
  ...each('gpg gpg2', (run) => {
    const given = gpgOptions(run.args);
    const shows = given.has('-d', '--decrypt') && !given.has('-o', '--output');
    return shows ? unknownOutput(read(run, given.operands)) : undefined;
  }),
  pv(run) {
    const given = pvOptions(run.args);
    run.shell.touch('write', given.value('-o', '--output') ?? '');
    return read(run, given.operands);
  },
  openssl,
};
