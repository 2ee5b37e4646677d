// Programs that show what is in files. One that prints only a count, a digest or a yes or no returns SOME.
import { DOWNLOADED, isUnknown, NAMES_ONLY, SOME } from '../facts/text.ts';
import { edit } from './editors.ts';
import { options } from './options.ts';
import { each, narrowed, type Program, type ProgramTable, type Run, read, unknownOutput } from './program.ts';
import { SEARCHERS } from './searchers.ts';
import { STREAM_EDITORS } from './stream-editors.ts';

function reader(valued: string, output: (text: string) => string): Program {
  const parse = options(valued);
  return (run) => output(read(run, parse(run.args).operands));
}

const cutOptions = options('-d -f -c -b --delimiter --fields');
const jqOptions = options('-f --from-file --indent -o -p');
/** A filter that gives the names or the number of the fields at one place, and no values. */
const SHAPE_FILTER = /^(?:[\w.[\]]+ ?\| ?)?(?:keys(?:_unsorted)?(?:\[\])?|length|type|empty|has\("\w+"\))$/;

function jq(run: Run): string {
  const pairs = run.args.flatMap((arg, at) =>
    /^--(?:arg|argjson|rawfile|slurpfile)$/.test(arg) ? [at + 1, at + 2] : [],
  );
  const skipped = new Set(pairs);
  const loaded = run.args.filter((_, at) => /^--(?:raw|slurp)file$/.test(run.args[at - 2] ?? ''));
  const given = jqOptions(run.args.filter((_, at) => !skipped.has(at)));
  if (/^(?:e|eval)$/.test(given.operands[0] ?? '')) given.operands.shift();
  const files = given.operands.slice(given.has('-f', '--from-file') ? 0 : 1);
  if (given.has('-i', '--inplace', '--in-place')) return edit(run, files);
  const text = read(run, [...loaded, ...files]);
  return SHAPE_FILTER.test(given.operands[0] ?? '') && !text.includes(DOWNLOADED) ? SOME : unknownOutput(text);
}

const base64Options = options('-w -b -o --wrap');

function base64(run: Run): string {
  const given = base64Options(run.args);
  const text = read(run, given.operands);
  return given.has('-d', '-D', '--decode') && !isUnknown(text)
    ? Buffer.from(text, 'base64').toString()
    : unknownOutput(text);
}

const diffOptions = options('-x --exclude -X -I --label');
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
    reader('', (text) => (text === NAMES_ONLY ? text : unknownOutput(text))),
  ),
  ...each('wc cksum sum md5 md5sum shasum sha1sum sha256sum sha512sum b2sum', () => SOME),
  ...SEARCHERS,
  ...each('diff sdiff colordiff diff3 delta', (run) => {
    const given = diffOptions(run.args);
    return given.has('-q', '--brief') ? SOME : unknownOutput(read(run, given.operands));
  }),
  cut(run) {
    const given = cutOptions(run.args);
    const text = read(run, given.operands);
    const namesOnly = given.value('-d', '--delimiter') === '=' && given.value('-f', '--fields') === '1';
    return namesOnly && !given.has('--complement') && !text.includes(DOWNLOADED) ? NAMES_ONLY : unknownOutput(text);
  },
  ...STREAM_EDITORS,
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
