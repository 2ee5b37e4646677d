// Programs that make file systems and partition tables. On an image file they are harmless; the rule tells which.
import { isUnknown } from '../facts/text.ts';
import { flagsOf, type Options, options } from './options.ts';
import { each, type Program, type ProgramTable } from './program.ts';

/** A program that formats the device among its operands whenever `changes` holds. */
function formatter(changes: (given: Options) => boolean): Program {
  return ({ args, shell }) => {
    const given = flagsOf(args);
    if (given.has('--help', '--version') || !changes(given)) return undefined;
    const devices = given.operands.filter((operand) => /^(?:\/dev\/|r?disk\d)/.test(operand));
    const unknown = given.operands.slice(-1).filter(isUnknown);
    for (const device of devices.length > 0 ? devices : unknown)
      shell.touch('format', device.replace(/^(?=r?disk)/, '/dev/'));
    return undefined;
  };
}

function withVerb(verbs: RegExp): Program {
  return formatter(({ operands }) => operands.some((operand) => verbs.test(operand)));
}

/** A program that copies an image to its second operand, or under `verb` to its last. */
function imager(valued: string, verb?: string): Program {
  const parse = options(valued);
  return ({ args, shell }) => {
    const [first, ...rest] = parse(args).operands;
    if (verb === undefined) shell.touch('write', rest[0] ?? '');
    else if (first === verb) shell.touch('write', rest.at(-1) ?? '');
    return undefined;
  };
}

const makesPool = withVerb(/^(?:create|labelclear)$/);

export const DISKS: ProgramTable = {
  ddrescue: imager('-b -c -i -o -r -s'),
  'qemu-img': imager('-f -O -o', 'convert'),
  bmaptool: imager('--bmap', 'copy'),
  ...each(
    'mkfs newfs mkswap mkdosfs mkntfs blkdiscard pvcreate pvremove lvremove',
    formatter(() => true),
  ),
  ...each(
    'mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4',
    formatter((given) => !given.has('-n')),
  ),
  wipefs: formatter((given) => given.has('-a', '--all', '-o', '--offset') && !given.has('-n', '--no-act')),
  sgdisk: formatter(
    (given) =>
      given.has('-Z', '-z', '-o', '-d', '-n', '--zap', '--zap-all', '--clear', '--delete', '--new') &&
      !given.has('-P', '--pretend'),
  ),
  ...each(
    'fdisk gdisk cfdisk sfdisk',
    formatter(
      (given) =>
        !given.has('-l', '--list', '-d', '--dump', '-J', '--json', '-s', '-V', '--verify', '-n', '--no-act', '-F'),
    ),
  ),
  parted: withVerb(/^(?:mklabel|mktable|mkpart|rm)\b/),
  cryptsetup: withVerb(/^(?:luksFormat|luksErase|erase)$/),
  diskutil: withVerb(/^(?:erase|zero|random|secureErase|partitionDisk|reformat|deleteContainer|deleteVolume)/i),
  nvme: withVerb(/^(?:format|sanitize)$/),
  ...each('zpool zfs', (run) => {
    const given = flagsOf(run.args);
    const [verb, name = '@'] = given.operands;
    if (verb !== 'destroy') return makesPool(run);
    // A name with `@` is only a snapshot.
    if (!given.has('-n') && !name.includes('@')) run.shell.touch('format', `/dev/zvol/${name}`);
    return undefined;
  }),
  badblocks: formatter((given) => given.has('-w')),
  mdadm: formatter((given) => given.has('--create', '-C', '--zero-superblock')),
  hdparm: formatter((given) => given.has('--security-erase', '--security-erase-enhanced')),
};
