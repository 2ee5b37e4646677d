import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Place } from '../host.ts';

const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';

export function userFolder({ directory, env }: Place): string {
  return resolve(
    directory,
    (env.QWEN_HOME || '~/.qwen').replace(/^~(?=\/|$)/, () => env.HOME ?? homedir()),
  );
}

export function systemFiles({ directory, env }: Place): { settings: string; defaults: string } {
  const settings = resolve(directory, env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, 'settings.json'));
  const defaults = resolve(
    directory,
    env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(settings), 'system-defaults.json'),
  );
  return { settings, defaults };
}

/** From the lowest precedence to the highest. */
export function settingsFiles(place: Place): string[] {
  const { settings, defaults } = systemFiles(place);
  const inProject = new Set([place.projectRoot, place.directory].map((folder) => join(folder, '.qwen/settings.json')));
  return [defaults, join(userFolder(place), 'settings.json'), ...inProject, settings];
}

export function hookSettings(place: Place): string[] {
  return [...settingsFiles(place), join(userFolder(place), 'trustedFolders.json')];
}
