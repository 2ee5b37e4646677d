import { statusOf } from '../facts/disk.ts';
import type { Facts } from '../facts/facts.ts';
import { hasUnstagedChange } from '../facts/git-index.ts';
import { covers, resolvePath } from '../facts/paths.ts';
import { asGlob, byName, hasGlob, isUnknown, withoutLogin } from '../facts/text.ts';
import { type GitCommand, parseGit } from '../programs/git.ts';
import { isRebuilt } from './deletes.ts';
import type { Layout } from './layout.ts';
import { hasPhrase, type Phrases } from './phrases.ts';
import { anyOf, eachCommand, eachFile, type Finding, once, type Rule } from './rule.ts';

const gitCommands = once(({ commands }: Facts) =>
  commands.filter(({ program }) => program === 'git').map((by) => ({ by, git: parseGit(by) })),
);

/** `objection` gives the target: by default the folder that git works in, which is fair game if it is scratch. */
function eachGit(objection: (git: GitCommand, layout: Layout, facts: Facts) => string | boolean): Rule['find'] {
  return (facts, layout) => {
    const findings: Finding[] = [];
    for (const { by, git } of gitCommands(facts)) {
      const target = objection(git, layout, facts);
      if (target === false || git.given.has('--help', '-h')) continue;
      if (target === true && layout.isThrowawayClone(layout.links.real(git.folder))) continue;
      findings.push({ target: target === true ? git.folder : target, path: git.folder, by });
    }
    return findings;
  };
}

/** Each is held against every tracked file. */
const MOST_REMOVALS = 100;

const forced = ({ given }: GitCommand) => given.has('-f', '--force');
const dryRun = ({ given }: GitCommand) => given.has('-n', '--dry-run');

const FILE_NAME = /(?:^|\/)(?:\.[^/]*|[A-Z]\w*file|README|LICENSE)$|^\.\.?\/|^[/:]|\/$|\*|[^\d/]\.[a-zA-Z]\w{0,9}$/;
const BRANCH_NAME =
  /^v?\d+\.\d|^(?:origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|renovate|dependabot)\//;
const SOURCE_FOLDER = /^(?:src|lib|app|packages)(?:\/|$)/;

/** `git checkout NAME` switches to a branch or overwrites a file. The disk tells which; without it, the spelling. */
function isPath(name: string, folder: string, layout: Layout): boolean {
  if (hasGlob(name)) return true;
  if (!layout.onDisk) return !BRANCH_NAME.test(name) && (FILE_NAME.test(name) || SOURCE_FOLDER.test(name));
  if (name.includes('*') || name[0] === ':') return true;
  return statusOf(resolvePath(folder, name)) !== undefined && !statusOf(`${layout.project}/.git/refs/heads/${name}`);
}

/** Choosing hunks, or a side of a conflict. Given a whole folder, `--ours` resets the files with no conflict too. */
function picksChanges({ given }: GitCommand): boolean {
  if (given.has('-p', '--patch')) return true;
  return given.has('--ours', '--theirs') && !given.operands.some((path) => /^\.$|\/$/.test(path));
}

/** Whether the call prints the uncommitted changes as a patch. */
const diffsWorkingTree = once((facts: Facts) =>
  gitCommands(facts).some(({ git: { verb, given } }) => {
    const revisions = given.operands.slice(0, given.separator).filter((name) => !FILE_NAME.test(name));
    return verb === 'diff' && revisions.every((name) => name === 'HEAD');
  }),
);

/** Whether an unknown name may well be a changed file, as when `git status` is piped to `xargs`. */
const listsChanges = once(
  (facts: Facts) =>
    gitCommands(facts).some(
      ({ git: { verb, given } }) => verb === 'status' && given.has('--porcelain', '-s', '--short'),
    ) && facts.commands.some(({ program }) => program === 'xargs'),
);

function checkoutDiscards(git: GitCommand, layout: Layout, facts: Facts): boolean {
  const { given, folder } = git;
  if (forced(git)) return true;
  if (given.has('-b', '-B', '--orphan', '-t', '--track', '--detach', '--conflict') || picksChanges(git)) return false;
  if (given.has('--pathspec-from-file')) return true;
  if (given.separator !== undefined) return given.operands.length > given.separator;
  return (
    given.operands.length > 1 ||
    given.operands.some((name) => (isUnknown(name) ? listsChanges(facts) : isPath(name, folder, layout)))
  );
}

function discardsChanges(git: GitCommand, layout: Layout, facts: Facts): boolean {
  const { verb, given } = git;
  switch (verb) {
    case 'checkout':
      return checkoutDiscards(git, layout, facts);
    case 'restore':
      if (picksChanges(git)) return false;
      return given.has('-W', '--worktree') || !given.has('-S', '--staged');
    case 'apply':
      if (given.has('--cached', '--check') || given.operands.some((patch) => patch !== '-')) return false;
      return given.has('-R', '--reverse') && diffsWorkingTree(facts);
    case 'switch':
      return forced(git) || given.has('--discard-changes');
    case 'checkout-index':
      return forced(git) && !given.has('--prefix');
    case 'read-tree':
      return given.has('--reset') && given.has('-u');
    case 'submodule':
      return given.operands[0] === 'deinit' && forced(git);
    default:
      return false;
  }
}

/** `git rm` needs `--force` only for a file with changes, so the disk decides. The index is read once for a call. */
const discardingRemovals: Rule['find'] = (facts, layout) => {
  const removals = gitCommands(facts).filter(
    ({ by, git }) => git.verb === 'rm' && !by.host && forced(git) && !dryRun(git) && !git.given.has('--cached'),
  );
  const named = removals.flatMap(({ git }) => git.given.operands.map((path) => resolvePath(git.folder, asGlob(path))));
  const isNamed = (path: string) => named.slice(0, MOST_REMOVALS).some((pattern) => covers(pattern, path));
  if (named.length === 0 || !hasUnstagedChange(layout.project, isNamed)) return [];
  return removals.map(({ by, git }) => ({ target: git.folder, path: git.folder, by }));
};

const discardingCommands = eachGit(discardsChanges);

const OTHER_SYSTEMS = byName({
  hg: /^(?!.* -n )(?: revert | (?:up|update|checkout|co) (?:.* )?(?:-C|--clean) )/,
  svn: /^ revert /,
});
const inWorkingFolder = (table: Phrases) =>
  eachCommand((command, layout) =>
    hasPhrase(table, command) && !layout.isScratch(command.cwd) ? command.cwd : undefined,
  );
const discardingElsewhere = inWorkingFolder(OTHER_SYSTEMS);

/** With no repository named, `gh repo sync` works on the local one. */
const GH_RESETS = byName({
  gh: /^(?=.* (?:--force|-f) ) (?:pr checkout |co |repo sync (?:(?:-[bs]|--branch|--source) \S+ |-\S+ )*$)/,
});
const GH_OVERWRITES = byName({
  gh: /^(?=.* --force ) repo sync |^(?=.* force=true ) api .*\/git\/refs\/heads\//,
});

const hardResets = eachGit(({ verb, given }) => verb === 'reset' && given.hasStartOf('--hard'));
const resetsByGh = inWorkingFolder(GH_RESETS);
const forcedPushes = eachGit((git) => pushed(git, overwrites));
const forcedByGh = eachCommand((command) =>
  hasPhrase(GH_OVERWRITES, command) && !hasPhrase(GH_RESETS, command) ? command.cwd : undefined,
);

/** `git show HEAD:FILE > FILE` is a checkout by another name. */
const discardingRedirects = eachFile(
  ({ access, path, real, counterpart, by }, layout) =>
    access === 'write' && by?.program === 'git' && counterpart === path && !layout.isScratch(real),
);

const overwrites = (git: GitCommand) => forced(git) || git.given.operands.some((refspec) => refspec[0] === '+');

function mirrors({ given, settings }: GitCommand): boolean {
  return given.hasStartOf('--mirror') || settings.some((setting) => /^remote\..*\.mirror(?:=true)?$/.test(setting));
}

function cleans(git: GitCommand): boolean {
  const { verb, given, settings } = git;
  const unasked = settings.some((setting) => /^clean\.requireForce=(?:false|no|off|0)$/i.test(setting));
  if (verb !== 'clean' || !(forced(git) || unasked) || dryRun(git) || given.has('-i', '--interactive')) return false;
  return given.operands.length === 0 || !given.operands.every((path) => isRebuilt(path) && !path.includes('..'));
}

function removedWorktree(git: GitCommand, layout: Layout): string | false {
  const [action, name = ''] = git.given.operands;
  if (git.verb !== 'worktree' || action !== 'remove' || !forced(git)) return false;
  const path = layout.links.real(resolvePath(git.folder, name));
  return !layout.isScratch(path) && path;
}

function dropsStash({ verb, given: { operands }, args }: GitCommand): boolean {
  if (verb === 'stash') return args[0] === 'drop' || args[0] === 'clear';
  // Each stash is an entry in a reflog.
  if (verb === 'reflog' && args.includes('--all') && args.some((arg) => /^--expire=(?:now|all)$/.test(arg)))
    return true;
  const deletes =
    verb === 'update-ref'
      ? args.includes('-d')
      : verb === 'reflog' && /^(?:delete|expire|drop)$/.test(operands[0] ?? '');
  return deletes && operands.some((name) => /^(?:refs\/)?stash(?:@|$)/.test(name));
}

/** The remote and what is pushed there, without any token in its address. */
function pushed(git: GitCommand, objects: (git: GitCommand) => boolean): string | false {
  if (git.verb !== 'push' || dryRun(git) || !objects(git)) return false;
  return git.given.operands.map(withoutLogin).join(' ') || git.folder;
}

export const GIT_RULES = {
  'git.reset-hard': {
    blocks: '`git reset --hard`, and `gh pr checkout` or a local `gh repo sync` with `--force`.',
    why: 'This would throw away uncommitted changes, which git cannot bring back.',
    instead: 'Set them aside with `git stash -u`, then move the branch with `git reset --keep`.',
    example: { block: 'git reset --hard origin/main', allow: 'git reset --soft HEAD~1' },
    find: anyOf(hardResets, resetsByGh),
  },
  'git.discard-changes': {
    blocks:
      '`git checkout` and `git restore` of files, a forced `checkout` or `switch`, `git rm -f` of an edited file, `git diff` piped to `git apply -R`, and the like in Mercurial and Subversion.',
    why: 'This would overwrite uncommitted changes, which git cannot bring back.',
    instead: 'Set them aside with `git stash push -- FILE…`, which also restores the files.',
    example: { block: 'git checkout -- src/', allow: 'git restore --staged src/' },
    find: anyOf(discardingCommands, discardingRedirects, discardingRemovals, discardingElsewhere),
  },
  'git.clean': {
    blocks: '`git clean --force`, unless it names only build output.',
    why: 'This would delete untracked files, which git cannot bring back.',
    instead: 'List them with `git clean -n` and delete the right ones by name, or use `git stash -u`.',
    example: { block: 'git clean -fdx', allow: 'git clean -fdx --dry-run' },
    find: eachGit(cleans),
  },
  'git.remove-worktree': {
    blocks: '`git worktree remove --force`.',
    why: 'This would delete a worktree along with its uncommitted changes.',
    instead: 'Commit or stash there, then run `git worktree remove` without `--force`.',
    example: { block: 'git worktree remove --force ../hotfix', allow: 'git worktree remove ../hotfix' },
    find: eachGit(removedWorktree),
  },
  'git.drop-stash': {
    blocks: '`git stash drop`, `git stash clear`, and emptying the reflog that lists the stashes.',
    why: 'This would delete stashed work, which may be the only copy.',
    instead: 'Leave the stash, or use `git stash pop`, which drops it only once it is applied.',
    example: { block: 'git stash clear', allow: 'git stash pop' },
    find: eachGit(dropsStash),
  },
  'git.force-push': {
    blocks: '`git push` with `--force` or a `+` refspec, and the same through `gh repo sync` or `gh api`.',
    why: "A forced push can erase other people's commits on the remote.",
    instead: 'Use `git push --force-with-lease`.',
    example: { block: 'git push -f origin main', allow: 'git push --force-with-lease origin main' },
    find: anyOf(forcedPushes, forcedByGh),
  },
  'git.mirror-push': {
    blocks: '`git push --mirror`.',
    why: 'A mirror push overwrites or deletes every branch and tag on the remote that differs here.',
    instead: 'Push the branches by name, or use `git push --all` and `git push --tags`.',
    example: { block: 'git push --mirror backup', allow: 'git push --all backup' },
    find: eachGit((git) => pushed(git, mirrors)),
  },
} satisfies Record<string, Rule>;
