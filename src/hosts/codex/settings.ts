import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Place } from '../host.ts';

const MANAGED_FOLDER = '/etc/codex';

/** Spelled as Codex spells it in its records of trust: it follows the links in CODEX_HOME, and none in the default. */
export function userFolder({ directory, env }: Place): string {
  if (!env.CODEX_HOME) return join(env.HOME ?? homedir(), '.codex');
  const given = resolve(directory, env.CODEX_HOME);
  return existsSync(given) ? realpathSync(given) : given;
}

export function hookSettings(place: Place): string[] {
  const user = userFolder(place);
  const folders = new Set([user, join(place.projectRoot, '.codex'), join(place.directory, '.codex')]);
  const profiles = (existsSync(user) ? readdirSync(user) : []).filter((name) => name.endsWith('.config.toml'));
  return [
    ...[...folders].flatMap((folder) => [join(folder, 'config.toml'), join(folder, 'hooks.json')]),
    ...profiles.map((name) => join(user, name)),
    MANAGED_FOLDER,
  ];
}
