/** The built-in rules, apart from their code so that checking a config need not load it. Findings come in this order. */
export const RULE_IDS = [
  'delete.home',
  'delete.system',
  'delete.project',
  'delete.git-folder',
  'delete.outside-project',
  'delete.unknown-target',
  'git.reset-hard',
  'git.discard-changes',
  'git.clean',
  'git.remove-worktree',
  'git.drop-stash',
  'git.force-push',
  'git.mirror-push',
  'disk.overwrite',
  'database.drop',
  'cloud.destroy',
  'cloud.delete-namespace',
  'cloud.purge-bucket',
  'download.run',
  'credentials.read',
  'credentials.upload',
  'credentials.overwrite',
  'system.overwrite',
  'self.policy',
  'self.hooks',
  'self.state',
  'self.command',
  'command.unreadable',
] as const;
export type RuleId = (typeof RULE_IDS)[number];

/** The rules by which Reins protects itself. No grant lifts them, and no config that does not name them in full. */
export function isBinding(id: string): boolean {
  return id.startsWith('self.');
}

/** Whether a config's `git.clean` or `git.*` means this rule. */
export function selectsRule(selector: string, id: string): boolean {
  return selector === id || (selector.endsWith('.*') && id.startsWith(selector.slice(0, -1)) && !isBinding(id));
}
