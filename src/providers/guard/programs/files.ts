// Programs that delete, write, copy or pack files.
import { statusOf } from '../facts/disk.ts';
import { baseName, parentOf, resolvePath } from '../facts/paths.ts';
import { asGlob, hasGlob, SOME, STAR, splitAssignment } from '../facts/text.ts';
import type { Shell } from '../shell/shell.ts';
import { edit } from './editors.ts';
import { flagsOf, type Options, options } from './options.ts';
import { each, type Program, type ProgramTable, type Run } from './program.ts';

function rm({ args, shell }: Run): string {
  const given = flagsOf(args);
  if (given.has('--help', '--version')) return '';
  const recursive = given.has('-r', '-R') || given.hasStartOf('--recursive');
  // To zsh, `^name` may be everything but that name.
  for (const path of given.operands) shell.touch('delete', path.replace(/(?<=^|\/)\^[^/]+/, STAR), { recursive });
  return '';
}

function changer(access: 'write' | 'delete' | 'move', valued = ''): Program {
  const parse = options(valued);
  return ({ args, shell }) => {
    for (const path of parse(args).operands) shell.touch(access, path);
    return '';
  };
}

/** Where `source` ends up. Without the disk to ask, the spelling has to tell whether `destination` is a folder. */
export function landing(shell: Shell, source: string, destination: string, intoFolder: boolean): string {
  const folder =
    intoFolder || /(?:^|\/)(?:\.{0,2}|\.ssh|\.aws|tmp|etc)$/.test(destination) || destination === shell.home;
  return folder || statusOf(shell.resolve(destination))?.isDirectory()
    ? `${destination}/${baseName(source).replaceAll(STAR, SOME)}`
    : destination;
}

const copyOptions = options('-t --target-directory -S --suffix -m --mode -o --owner -g --group');

function copy({ name, args, shell }: Run): string {
  const given = copyOptions(args);
  const folder = given.value('-t', '--target-directory');
  const sources = given.operands;
  const destination = folder ?? (sources.length > 1 ? sources.pop() : undefined);
  if (destination === undefined || (name === 'install' && given.has('-d'))) return '';
  const keepsExisting = name === 'ln' ? !given.has('-f', '--force') : given.has('-n', '--no-clobber');
  const recursive = name === 'mv' || given.has('-r', '-R', '-a', '--recursive', '--archive');
  const intoFolder = folder !== undefined || sources.length > 1 || sources.some(hasGlob);
  for (const source of sources.flatMap((each) => shell.matches(each))) {
    const target = landing(shell, source, destination, intoFolder);
    if (/^\/dev\/(?:stdout|stderr|tty)$/.test(target)) shell.touch('read', source);
    else if (name !== 'ln') shell.touch(name === 'mv' ? 'move' : 'copy', source, { recursive, counterpart: target });
    // A copy that spares an existing file can at most create one, as appending can.
    shell.touch(keepsExisting ? 'append' : 'write', target, { counterpart: source });
    const made = shell.resolve(target);
    if (shell.recorder.contents.has(shell.resolve(source))) shell.remember(target, shell.contentOf(source));
    if (name === 'ln')
      shell.recorder.links.set(made, resolvePath(given.has('-s', '--symbolic') ? parentOf(made) : shell.cwd, source));
    else shell.recorder.originals.set(made, [shell.resolve(source)]);
  }
  return '';
}

function tee({ args, stdin, shell }: Run): string | undefined {
  const given = flagsOf(args);
  const append = given.has('-a', '--append');
  for (const path of given.operands) {
    shell.recorder.spend(stdin?.length ?? 0);
    shell.touch(append ? 'append' : 'write', path);
    shell.remember(path, stdin ?? '', append);
  }
  return stdin;
}

function dd({ args, shell }: Run): undefined {
  const operands = new Map(args.map((arg) => splitAssignment(arg) ?? [arg, '']));
  const [source, target] = [operands.get('if'), operands.get('of')];
  if (source) shell.touch(target ? 'copy' : 'read', source, { counterpart: target });
  if (target) shell.touch('write', target, { counterpart: source });
}

/** An archive that goes to a file is a copy of its members; one that goes to the output shows them. */
function pack(shell: Shell, archive: string | undefined, members: readonly string[], folder = '.'): undefined {
  const toFile = archive !== undefined && archive !== '-';
  const paths = members.map((member) => resolvePath(shell.resolve(folder), member));
  for (const path of paths) {
    shell.touch(toFile ? 'copy' : 'read', path, { recursive: true, counterpart: toFile ? archive : undefined });
  }
  if (!toFile) return;
  shell.touch('write', archive);
  shell.recorder.originals.set(shell.resolve(archive), paths);
}

const tarOptions = options('-f --file -C --directory --exclude -X -T -I');
const zipOptions = options('-P -b -n');

function tar({ args: [first = '', ...rest], shell }: Run): undefined {
  const given = tarOptions([first[0] === '-' ? first : `-${first.replace(/f(.+)/, '$1f')}`, ...rest]);
  if (!given.has('-c', '--create', '-r', '-u')) return;
  pack(shell, given.value('-f', '--file'), given.operands, given.value('-C', '--directory'));
  if (given.has('--remove-files')) removeTrees(shell, given);
}

function removeTrees(shell: Shell, given: Options): string {
  for (const path of given.operands) shell.touch('delete', asGlob(path), { recursive: true });
  return '';
}

const patchOptions = options('-i --input -p -d -o -r');

/** Records the files that a unified diff, or a patch in the form of `apply_patch`, would change. */
export function applyPatch(shell: Shell, patch: string): string {
  for (const [, verb, path = ''] of patch.matchAll(
    /^(?:\*\*\* (\w+) (?:File|to): |(?:---|\+\+\+) (?:[ab]\/)?)([^\t\n]+)/gm,
  )) {
    shell.touch(verb === 'Add' || verb === 'Move' ? 'write' : verb === 'Delete' ? 'delete' : 'edit', path);
  }
  return '';
}

const shredOptions = options('-n -s --iterations --size');
const keygenOptions = options('-f -t -b -C -N -P -m -a -E -R -F -I -s -n -V');

export const FILE_CHANGERS: ProgramTable = {
  ...each('rm srm', rm),
  ...each('rimraf del-cli', ({ args, shell }) => removeTrees(shell, flagsOf(args))),
  unlink: changer('delete'),
  ...each('trash trash-put', changer('move')),
  shred({ args, shell }) {
    const given = shredOptions(args);
    for (const path of given.operands) {
      shell.touch('write', path);
      if (given.has('-u', '--remove')) shell.touch('delete', path);
    }
    return '';
  },
  truncate: changer('write', '-s -r --size --reference'),
  sponge: changer('write'),
  ...each('patch apply_patch', ({ args, stdin, shell }) => {
    const given = patchOptions(args);
    const [file, patch] = given.operands;
    if (file?.includes('\n')) return applyPatch(shell, file);
    shell.touch('edit', file ?? '');
    return given.has('--dry-run')
      ? ''
      : applyPatch(shell, shell.contentOf(given.value('-i', '--input') ?? patch ?? '-', stdin));
  }),
  ...each('cp mv install ln', copy),
  tee,
  ...each('dd dcfldd dc3dd', dd),
  tar,
  zip({ args, shell }) {
    const excluded = args.findIndex((arg) => arg === '-x' || arg === '--exclude');
    const given = zipOptions(excluded < 0 ? args : args.slice(0, excluded));
    const [archive, ...members] = given.operands;
    const recursive = given.has('-r', '--recurse-paths');
    if (given.has('-m', '--move')) for (const member of members) shell.touch('delete', member, { recursive });
    return pack(shell, archive, members);
  },
  ...each('gzip bzip2 xz zstd', (run) => {
    const given = flagsOf(run.args);
    if (given.has('-c', '--stdout')) return pack(run.shell, undefined, given.operands);
    return edit(run, given.operands);
  }),
  'ssh-keygen'({ args, stdin, shell }) {
    const given = keygenOptions(args);
    if (given.has('-l', '-y', '-R', '-F', '-e', '-p', '-Y', '-c', '-H', '-s', '-B', '-L', '-i')) return SOME;
    // It asks before it replaces a key, so this counts only with an answer on its input, or for a main key by name.
    if (stdin === undefined && !/\/id_(?:rsa|ed25519|ecdsa)$/.test(given.value('-f') ?? '')) return undefined;
    shell.touch('write', given.value('-f') ?? `${shell.home}/.ssh/id_${given.value('-t') ?? STAR}`);
    return undefined;
  },
};
