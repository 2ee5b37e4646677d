import { CONTAINERS } from './containers.ts';
import { DATABASES } from './databases.ts';
import { DISKS } from './disks.ts';
import { EDITORS, inPlaceOption } from './editors.ts';
import { FILE_CHANGERS } from './files.ts';
import { FINDERS } from './find.ts';
import { GIT } from './git.ts';
import { INTERPRETERS } from './interpreters.ts';
import { NETWORK } from './network.ts';
import { PRINTERS } from './printers.ts';
import type { Program } from './program.ts';
import { READERS } from './readers.ts';
import { REMOTE } from './remote.ts';
import { execSubcommand, RUNNERS } from './runners.ts';
import { SHELL_BUILTINS } from './shell-builtins.ts';
import { SHELLS } from './shells.ts';
import { WRAPPERS } from './wrappers.ts';
import { XARGS } from './xargs.ts';

const PROGRAMS = new Map(
  [
    SHELL_BUILTINS,
    SHELLS,
    WRAPPERS,
    RUNNERS,
    XARGS,
    REMOTE,
    CONTAINERS,
    INTERPRETERS,
    PRINTERS,
    READERS,
    EDITORS,
    FILE_CHANGERS,
    FINDERS,
    GIT,
    NETWORK,
    DATABASES,
    DISKS,
  ].flatMap((table) => Object.entries(table)),
);

const unlisted: Program = (run) => execSubcommand(run) ?? inPlaceOption(run);

/** Also finds `python3.12` under `python`, `mkfs.ext4` under `mkfs`, and Homebrew's `grm` under `rm`. */
export function programNamed(name: string): Program {
  const listed = PROGRAMS.get(name);
  if (listed) return listed;
  const family =
    /^(?:(python|pypy|perl|ruby|php)[\d.]+$|(mkfs|newfs)[._]|g(rm|find|sed|cp|mv|dd|xargs|tar|timeout)$)/.exec(name);
  return PROGRAMS.get(family?.[1] ?? family?.[2] ?? family?.[3] ?? '') ?? unlisted;
}
