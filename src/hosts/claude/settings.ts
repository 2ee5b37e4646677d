import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../engine/call.ts';
import { asObject, type JsonObject } from '../../engine/json.ts';
import type { Place } from '../host.ts';
import { HOOKS_OFF, refuseVariables, wouldEscape } from '../launching.ts';
import { peekAtSettings } from '../settings-file.ts';

/** What `--bare` and `--safe-mode` set. */
export const DISABLING_VARIABLES = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'];

const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export function userFolder({ directory, env }: Place): string {
  return resolve(directory, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude'));
}

/** From the lowest precedence to the highest. */
function ownSettingsFiles(place: Place): string[] {
  const projectFolders = [...new Set([place.projectRoot, place.directory])].map((folder) => join(folder, '.claude'));
  return [
    join(userFolder(place), 'settings.json'),
    ...['settings.json', 'settings.local.json'].flatMap((name) => projectFolders.map((folder) => join(folder, name))),
  ];
}

/** Claude Code's copy of the managed settings that it last got from its server. */
const serverSettingsFile = (place: Place) => join(userFolder(place), 'remote-settings.json');

export function hookSettings(place: Place): string[] {
  return [...ownSettingsFiles(place), serverSettingsFile(place), MANAGED_FOLDER];
}

function managedSettingsFiles(): string[] {
  const dropIns = join(MANAGED_FOLDER, 'managed-settings.d');
  const names = existsSync(dropIns) ? readdirSync(dropIns).filter((name) => name.endsWith('.json')) : [];
  return [join(MANAGED_FOLDER, 'managed-settings.json'), ...names.sort().map((name) => join(dropIns, name))];
}

/**
 * Throws if hooks are switched off. Pinning the switch over the user's own setting would also bring back
 * the hooks that they turned off. `given` is what they passed as `--settings`.
 */
export function refuseDisabledHooks(place: Place, given: JsonObject): void {
  const read = (file: string) => ({ file, settings: peekAtSettings(file) });
  const managed = [...managedSettingsFiles(), serverSettingsFile(place)].map(read);
  const sources = [...ownSettingsFiles(place).map(read), { file: undefined, settings: given }, ...managed];
  const deciding = sources.findLast(({ settings }) => settings.disableAllHooks !== undefined);
  if (deciding?.settings.disableAllHooks === true)
    throw wouldEscape('disableAllHooks', HOOKS_OFF, { file: deciding.file });
  const restricting = managed.find(({ settings }) => settings.allowManagedHooksOnly === true);
  if (restricting) {
    const remedy = 'Ask your administrator. If they have lifted it, start Claude Code once by its own name.';
    throw wouldEscape('allowManagedHooksOnly', "shuts out Reins's hooks", { file: restricting.file, remedy });
  }
  refuseVariables(place.env, DISABLING_VARIABLES);
  for (const { file, settings } of sources)
    refuseVariables(asObject(settings.env) as Environment, DISABLING_VARIABLES, file);
}
