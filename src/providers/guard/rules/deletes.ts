import { isWithin } from '../../../engine/paths.ts';
import { statusOf } from '../facts/disk.ts';
import { CONTAINER_WORKDIR, type Facts, type FileFact, REMOTE_HOME } from '../facts/facts.ts';
import { baseName, covers, emptiedFolder, matchesName, segmentsOf } from '../facts/paths.ts';
import { DEEP, DOWNLOADED, FRESH, hasGlob, isUnknown, names, SOME, UNKNOWN } from '../facts/text.ts';
import type { Layout } from './layout.ts';
import { eachFile, once, type Rule } from './rule.ts';

type Loss =
  | 'home'
  | 'system'
  | 'project'
  | 'git-folder'
  | 'outside-project'
  | 'unknown-target'
  | 'inner-git-folder'
  | 'unknown-build-folder';

const SYSTEM_FOLDERS = names(`bin boot dev etc lib lib32 lib64 opt proc root run sbin srv sys usr var private snap nix
  System Library Applications`);
const REBUILT = names(`node_modules dist build out target coverage __pycache__ .cache .next .nuxt .turbo .venv venv
  .pytest_cache .mypy_cache .ruff_cache .tox .nyc_output .parcel-cache`);

/** The parts of `.git` that hold the history. */
const HISTORY = ['objects', 'objects/pack', 'refs', 'refs/heads', 'refs/stash', 'logs', 'modules'];

/** Whether a folder's name says that a build makes it again. */
export function isRebuilt(path: string): boolean {
  return segmentsOf(path).some((segment) => REBUILT.has(segment));
}

function lossInProject(target: string, root: string): Loss | undefined {
  const folded = target.toLowerCase();
  if (!folded.includes('.git') && !hasGlob(folded)) return undefined;
  const git = `${root.toLowerCase()}/.git`;
  // A search by a loose name, such as `find . -name '*s'`, is not aimed at the inside of .git.
  const aimed = isWithin(folded, git) || !target.includes(DEEP);
  if (covers(folded, git) || (aimed && HISTORY.some((part) => covers(folded, `${git}/${part}`)))) return 'git-folder';
  return baseName(folded) === '.git' && !isRebuilt(target.slice(root.length)) ? 'inner-git-folder' : undefined;
}

function lossAt(path: string, file: FileFact, layout: Layout): Loss | undefined {
  const target = emptiedFolder(path);
  const local = file.host === undefined;
  const homes = local ? layout.homes : [REMOTE_HOME];
  const roots = local ? layout.roots : [CONTAINER_WORKDIR];
  // `find / -name x` reaches below every folder, but removes none of them.
  const takes = (folder: string) =>
    (target.includes(DEEP) ? baseName(target) === baseName(folder) : true) && covers(target, folder);
  if (target === '/' || homes.some(takes)) return 'home';
  if (roots.some(takes)) return 'project';
  const root = roots.find((folder) => isWithin(target, folder) && folder !== '/');
  if (root) return lossInProject(target, root);
  const temp = layout.tempFolderOf(target);
  if (temp !== undefined && (!local || layout.isScratch(target))) return path === temp ? 'system' : undefined;
  const [top = '', ...below] = segmentsOf(target);
  // Another host has no project that is known, so there a build's folders count as one wherever they are.
  if (!local && below.length > 0 && (isRebuilt(target) || below.includes('tmp'))) return undefined;
  const system =
    !homes.some((home) => isWithin(target, home)) && [...SYSTEM_FOLDERS].some((name) => matchesName(top, name));
  return system ? 'system' : 'outside-project';
}

const lossOfTree = once((file: FileFact, layout: Layout): Loss | undefined => {
  const { real } = file;
  if (real.includes(FRESH)) return undefined;
  if (!isUnknown(real)) return lossAt(real, file, layout);
  if (real[0] !== '/') {
    if (baseName(real).toLowerCase() === '.git') return 'git-folder';
    return isRebuilt(real) ? 'unknown-build-folder' : 'unknown-target';
  }
  const filled = (name: string) => real.replaceAll(DOWNLOADED, name).replaceAll(UNKNOWN, name);
  const ifNamed = lossAt(filled(SOME), file, layout);
  if (ifNamed) return ifNamed;
  // What is not known may be empty, as a misspelt variable is.
  const ifEmpty = lossAt(`/${segmentsOf(filled('')).join('/')}`, file, layout);
  return ifEmpty && ifEmpty !== 'system' ? 'unknown-target' : undefined;
});

function lossBy(file: FileFact, layout: Layout): Loss | undefined {
  return file.access === 'delete' && file.recursive ? lossOfTree(file, layout) : undefined;
}

const losing = (loss: Loss) => eachFile((file, layout) => lossBy(file, layout) === loss);
const [unknownTargets, unknownBuildFolders] = [losing('unknown-target'), losing('unknown-build-folder')];
const clones = once(({ commands }: Facts) =>
  commands.some(({ program, args }) => program === 'git' && args.includes('clone')),
);

export const DELETE_RULES = {
  'delete.home': {
    blocks: 'A recursive delete of the home folder, of all that is in it, or of a folder above it.',
    why: 'This would delete the home folder or the whole file system.',
    instead: 'Name only the folders inside the project that should go.',
    example: { block: 'rm -rf dist ~/', allow: 'rm -rf dist' },
    find: losing('home'),
  },
  'delete.system': {
    blocks: 'A recursive delete in a system folder, such as `/etc`, `/usr` or `/var`.',
    why: 'This would delete system files or the data of a service.',
    instead: "Use the package manager or the service's own clean-up command, or ask the user.",
    example: { block: 'sudo rm -rf /var/lib/mysql/*', allow: 'rm -rf /var/tmp/build' },
    find: losing('system'),
  },
  'delete.project': {
    blocks: 'A recursive delete of the project, of another of its worktrees, or of all that is in one.',
    why: 'This would delete the whole project, with any work that is not pushed.',
    instead: 'Name the folders that should go, or start afresh in a new folder from `mktemp -d`.',
    example: { block: 'find . -mindepth 1 -delete', allow: "find . -name '*.pyc' -delete" },
    find: losing('project'),
  },
  'delete.git-folder': {
    blocks: 'A recursive delete of `.git`, or of the history in it.',
    why: "This would delete the repository's history, branches and stashes.",
    instead: 'For a fresh history, use `git switch --orphan NAME`.',
    example: { block: 'rm -rf .git && git init', allow: 'rm -f .git/index.lock' },
    find: eachFile((file, layout, facts) => {
      const loss = lossBy(file, layout);
      if (loss !== 'inner-git-folder') return loss === 'git-folder';
      // One that this same call makes may go, as after cloning a template.
      return !clones(facts) || statusOf(file.real) !== undefined;
    }),
  },
  'delete.outside-project': {
    blocks: 'A recursive delete of anything else outside the project and the temp folders.',
    why: 'This would delete a folder outside the project.',
    instead: "Keep to the project and temp folders, use the tool's own clean-up command, or ask the user.",
    example: { block: 'cd .. && rm -rf billing', allow: 'cd /tmp && rm -rf billing' },
    find: losing('outside-project'),
  },
  'delete.unknown-target': {
    blocks: 'A recursive delete whose target is not known until it runs, and could be any of the above.',
    why: 'The target of this recursive delete cannot be known before it runs, and could be any folder.',
    instead: 'Write the path out, or set the variable in the same command.',
    example: { block: 'rm -rf "$STAGE"/*', allow: 'STAGE=$(mktemp -d); rm -rf "$STAGE"/*' },
    find: (facts, layout) => [
      ...unknownTargets(facts, layout),
      ...unknownBuildFolders(facts, layout).map((finding) => ({ ...finding, noteOnly: true })),
    ],
  },
} satisfies Record<string, Rule>;
