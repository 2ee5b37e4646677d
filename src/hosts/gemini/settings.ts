import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Place } from '../host.ts';

const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export const INSTALLED_NAME = 'reins';

export function userFolder({ directory, env }: Place): string {
  return resolve(directory, env.GEMINI_CLI_HOME || (env.HOME ?? homedir()), '.gemini');
}

export const extensionsFolder = (place: Place) => join(userFolder(place), 'extensions');

export function settingsFiles(place: Place): string[] {
  const { directory, projectRoot, env } = place;
  const system = resolve(directory, env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, 'settings.json'));
  return [
    resolve(directory, env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json')),
    join(userFolder(place), 'settings.json'),
    ...new Set([projectRoot, directory].map((folder) => join(folder, '.gemini/settings.json'))),
    system,
  ];
}

export function hookSettings(place: Place): string[] {
  return [
    ...settingsFiles(place),
    join(userFolder(place), 'trustedFolders.json'),
    ...[INSTALLED_NAME, 'extension-enablement.json'].map((name) => join(extensionsFolder(place), name)),
  ];
}
