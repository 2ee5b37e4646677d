// Initial workspace files are written for one agent, in one place that the Compute keeps.
import type { Setting } from '../setting.ts';
import { type Faults, invalid } from '../verdict.ts';
import { isMain, roster } from './roster.ts';

export const MANAGED_WORKSPACE = '/home/node/.openclaw/workspace';
export const HARNESS_WORKSPACE = '/home/node/workspace';

export const WITH_FILES = 'For an Agent with initial workspace files,';

export function* checkMainAlone(root: Setting): Faults {
  const entries = roster(root);
  if (entries.length > 1 || !entries.every(isMain)) {
    yield invalid(
      root.at('agents.entries'),
      'workspace_roster',
      `${WITH_FILES} it must hold main alone, or be absent.`,
    );
  }
}

/** Where these are set: on the defaults, then on `main`. */
export function mainSettings(root: Setting, ...names: readonly string[]): Setting[] {
  return [root.at('agents.defaults'), ...roster(root).filter(isMain)].flatMap((scope) => scope.select(...names));
}

export function* checkWorkspaceIn(root: Setting, accepted: readonly string[]): Faults {
  const workspace = mainSettings(root, 'workspace').at(-1);
  if (workspace && !accepted.includes(workspace.text ?? '')) {
    yield invalid(workspace, 'workspace_path', `${WITH_FILES} it must be unset or ${accepted.join(' or ')}.`);
  }
}
