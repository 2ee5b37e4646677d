// Programs that download, upload or mirror files.
import { REMOTE_HOME } from '../facts/facts.ts';
import { baseName, segmentsOf } from '../facts/paths.ts';
import { DOWNLOADED, SOME, STAR } from '../facts/text.ts';
import type { Shell } from '../shell/shell.ts';
import { landing } from './files.ts';
import { flagsOf, options } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';
import { toolSsh } from './remote.ts';

const CURL_DATA = ['-d', '--data', '--data-binary', '--data-ascii', '--data-urlencode', '--json', '-H', '--header'];
const curlOptions =
  options(`${CURL_DATA.join(' ')} -F --form -T --upload-file -o --output -X --request -u --user -A -b -c
  -e -E -K -m -w -x -r -D --data-raw --form-string --key --cert --cacert --netrc-file --retry --max-time --proto`);

function saveOrPrint(shell: Shell, file: string | undefined): string {
  if (file === '-' || file === '/dev/stdout') return DOWNLOADED;
  if (!file) return '';
  shell.touch('write', file);
  shell.remember(file, DOWNLOADED);
  return '';
}

function curl({ args, shell }: Run): string {
  const given = curlOptions(args);
  const sent = [
    ...given.values(...CURL_DATA).map((data) => /^[\w-]*@(.+)/s.exec(data)?.[1]),
    ...given.values('-F', '--form').map((field) => /^[^=]*=[@<]"?([^;"]+)/.exec(field)?.[1]),
    ...given.values('-T', '--upload-file'),
  ];
  for (const file of sent) shell.touch('send', file ?? '');
  for (const url of given.operands) if (url.startsWith('file://')) shell.touch('read', url.slice('file://'.length));
  const named = given.has('-O', '--remote-name') ? baseName(given.operands[0] ?? '') : '-';
  return saveOrPrint(shell, given.value('-o', '--output') ?? named);
}

const wgetOptions = options('-O --output-document --post-file --body-file -o -P -T -t -U --header --post-data');

function wget({ args, shell }: Run): string {
  const given = wgetOptions(args);
  for (const file of given.values('--post-file', '--body-file')) shell.touch('send', file);
  const named = given.value('-O', '--output-document');
  if (named === undefined)
    for (const url of given.operands) shell.remember(`${given.value('-P') ?? '.'}/${baseName(url)}`, DOWNLOADED);
  return saveOrPrint(shell, named ?? '-');
}

function httpie({ args, shell }: Run): string {
  for (const item of flagsOf(args).operands) shell.touch('send', /^[\w-]*(?::?=)?@(.+)/s.exec(item)?.[1] ?? '');
  return DOWNLOADED;
}

/** The shell at the far end and the path there, for `host:path` or a bucket's address. */
function farEnd(shell: Shell, address: string): { shell: Shell; path: string } | undefined {
  const [, name, path = ''] = /^([^/:]+):(.*)$/s.exec(address) ?? [];
  return name === undefined
    ? undefined
    : { shell: shell.at({ name }, REMOTE_HOME), path: path.replace(/^~/, REMOTE_HOME) || '.' };
}

/** Copies the operands to the last of them. Either end may be on another machine. */
function transfer(shell: Shell, operands: readonly string[], recursive: boolean): string {
  const destination = operands.at(-1) ?? '';
  const far = farEnd(shell, destination);
  for (const source of operands.slice(0, -1)) {
    const target = far ? undefined : landing(shell, source, destination, operands.length > 2);
    const from = farEnd(shell, source);
    if (!from) shell.touch(far ? 'send' : 'copy', source, { recursive, counterpart: target });
    else if (destination === '/dev/stdout') from.shell.touch('read', from.path);
    if (target) shell.touch('write', target, { counterpart: source });
  }
  return '';
}

const scpOptions = options('-c -F -i -J -l -o -P -S');
const rsyncOptions = options(`-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from
  --rsync-path --port --chmod --chown --link-dest --backup-dir --password-file --log-file --bwlimit --timeout`);

function rsync({ args, shell }: Run): string {
  const given = rsyncOptions(args);
  const destination = given.operands.at(-1);
  if (given.has('-n', '--dry-run', '--list-only') || destination === undefined || given.operands.length < 2) return '';
  const far = farEnd(shell, destination);
  // Mirroring into a folder on another machine is how sites are deployed, so there only a home or a top folder counts.
  const deploys =
    far && far.shell.resolve(far.path) !== REMOTE_HOME && segmentsOf(far.shell.resolve(far.path)).length > 1;
  if (args.some((arg) => /^--del(?:ete|$)/.test(arg)) && !deploys) {
    const into = far?.path ?? destination;
    for (const source of given.operands.slice(0, -1)) {
      const mirrored = /(?:^|\/)\.?$/.test(source) ? into : `${into}/${baseName(source).replaceAll(STAR, SOME)}`;
      (far?.shell ?? shell).touch('delete', `${mirrored}/${STAR}`, { recursive: true });
    }
  }
  return transfer(shell, given.operands, given.has('-r', '-a', '--recursive', '--archive'));
}

const cloudOptions = options(`--profile --region --endpoint-url --project --zone --exclude --include --acl --sse --body
  --content-type --cache-control --storage-class --file -f --source -s -h -o`);

function cloudCopy(run: Run): string | undefined {
  const given = cloudOptions(run.args);
  const verb = given.operands
    .slice(0, 3)
    .findIndex((word) => /^(?:cp|mv|sync|rsync|scp|copy|copyto|put|put-object|upload)$/.test(word));
  if (verb < 0) return toolSsh(run);
  for (const file of given.values('--body', '--file', '-f')) run.shell.touch('send', file);
  const operands = given.operands.slice(verb + 1);
  transfer(run.shell, operands, true);
  return operands.at(-1) === '-' ? DOWNLOADED : '';
}

const ghOptions = options(
  '-d --desc -f --filename -F --field --body-file --input -R --repo -t --title -b --body -n --notes',
);

function gh({ args, shell }: Run): string | undefined {
  const given = ghOptions(args);
  const [noun, verb, ...rest] = given.operands;
  if (noun === 'secret') return '';
  const attached = noun === 'gist' || (noun === 'release' && (verb === 'upload' || verb === 'create')) ? rest : [];
  const bodies = given
    .values('-F', '--field', '--body-file', '--input')
    .map((file) => file.replace(/^[^=]*=(?:@|.*)/s, ''));
  for (const file of [...attached, ...bodies]) shell.touch('send', file);
  return noun === 'api' ? DOWNLOADED : undefined;
}

const mailOptions = options('-a -A --attach -s');

export const NETWORK: ProgramTable = {
  curl,
  wget,
  ...each('http https xh', httpie),
  ...each('fetch nc ncat netcat lynx w3m', () => DOWNLOADED),
  socat({ args, shell }) {
    const [source = ''] = flagsOf(args).operands;
    shell.touch('send', /^(?:file|g?open):([^,]+)/i.exec(source)?.[1] ?? '');
    return DOWNLOADED;
  },
  scp: ({ args, shell }) => transfer(shell, scpOptions(args).operands, true),
  rsync,
  sftp({ stdin = '', shell }) {
    for (const [, file = ''] of stdin.matchAll(/^[ \t]*m?put (?:-\w+ )?(\S+)/gm))
      shell.touch('send', file, { recursive: true });
    return undefined;
  },
  ...each('aws gsutil gcloud az rclone s3cmd s5cmd azcopy', cloudCopy),
  gh,
  ...each('mail mailx mutt', ({ args, shell }) => {
    for (const file of mailOptions(args).values('-a', '-A', '--attach')) shell.touch('send', file);
    return '';
  }),
};
