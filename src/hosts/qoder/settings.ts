import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { asObject, type JsonObject } from '../../engine/json.ts';
import { HOOK_EVENTS, type HookTable, hookTable } from '../command-hooks.ts';
import type { LaunchRequest, Place } from '../host.ts';
import { HOOKS_OFF, refuseVariables, wouldEscape } from '../launching.ts';
import { peekAtSettings } from '../settings-file.ts';
import { HOOK_TIMEOUT_MS } from '../support.ts';

export const folderName = ({ env }: Place) => env.QODER_CONFIG_DIR_NAME || '.qoder';

export function userFolder(place: Place): string {
  const { QODER_CONFIG_DIR, QODER_CLI_HOME, HOME = homedir() } = place.env;
  return resolve(place.directory, QODER_CONFIG_DIR || join(QODER_CLI_HOME || HOME, folderName(place)));
}

export function hookSettings(place: Place): string[] {
  const projectFolders = [...new Set([place.projectRoot, place.directory])].map((each) =>
    join(each, folderName(place)),
  );
  return [
    ...['settings.json', 'managed-settings.json'].map((name) => join(userFolder(place), name)),
    ...['settings.json', 'settings.local.json'].flatMap((name) => projectFolders.map((folder) => join(folder, name))),
  ];
}

export function qoderTable(relay: LaunchRequest['relay']): HookTable {
  return hookTable(HOOK_EVENTS, relay, (command) => ({
    hooks: [{ type: 'command', name: 'reins', command, timeout: HOOK_TIMEOUT_MS / 1000 }],
  }));
}

function switchThatIsOff({ disableAllHooks, hooksConfig }: JsonObject): string | undefined {
  const { enabled, headlessFastMode } = asObject(hooksConfig);
  if (disableAllHooks === true) return 'disableAllHooks';
  if (enabled === false) return 'hooksConfig.enabled';
  return headlessFastMode === true ? 'hooksConfig.headlessFastMode' : undefined;
}

/** Pinning a switch over the user's own setting would also bring back the hooks that they turned off. */
export function refuseDisabledHooks(place: Place, given: JsonObject): void {
  refuseVariables(place.env, ['QODER_HEADLESS_FAST_HOOKS']);
  for (const file of [undefined, ...hookSettings(place)]) {
    const name = switchThatIsOff(file === undefined ? given : peekAtSettings(file));
    if (name) throw wouldEscape(name, HOOKS_OFF, { file });
  }
}
