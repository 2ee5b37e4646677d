// Where Hermes keeps a profile: its config.yaml, .env and plugins.
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Place } from '../host.ts';
import { readTextIfPresent } from '../settings-file.ts';

/** An administrator's settings, which `HERMES_MANAGED_DIR` would displace. */
export const MANAGED_FOLDER = '/etc/hermes';

function foldersOf({ directory, env }: Place): { home: string; root: string } {
  const home = resolve(directory, env.HERMES_HOME?.trim() || join(env.HOME ?? homedir(), '.hermes'));
  return { home, root: basename(dirname(home)) === 'profiles' ? dirname(dirname(home)) : home };
}

/** `named` is from `--profile`. Without it the profile is the one that `HERMES_HOME` names, else the sticky one. */
export function profileFolder(place: Place, named?: string): string {
  const { home, root } = foldersOf(place);
  if (named === undefined && home !== root) return home;
  const name = (named ?? readTextIfPresent(join(root, 'active_profile')))?.trim().toLowerCase();
  return name && name !== 'default' ? join(root, 'profiles', name) : root;
}

function namedProfiles(root: string): string[] {
  try {
    return readdirSync(join(root, 'profiles')).map((name) => join(root, 'profiles', name));
  } catch {
    return [];
  }
}

export function hookSettings(place: Place): string[] {
  const { root } = foldersOf(place);
  const settings = [root, ...namedProfiles(root)].flatMap((profile) =>
    ['config.yaml', '.env', 'plugins'].map((name) => join(profile, name)),
  );
  return [...settings, join(root, 'active_profile'), MANAGED_FOLDER];
}
