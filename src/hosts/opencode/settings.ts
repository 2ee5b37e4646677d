import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Place } from '../host.ts';

export function userFolder({ env }: Place): string {
  return join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), '.config'), 'opencode');
}

/** Each place that holds or names a plugin, since one plugin can undo the work of another. */
export function hookSettings(place: Place): string[] {
  const { directory, projectRoot, env } = place;
  const projects = [...new Set([projectRoot, directory])];
  const given = (path: string | undefined) => (path ? [resolve(directory, path)] : []);
  const folders = [
    userFolder(place),
    ...[env.HOME ?? homedir(), ...projects].map((folder) => join(folder, '.opencode')),
    ...given(env.OPENCODE_CONFIG_DIR),
  ];
  const within = (parents: string[], names: string[]) =>
    parents.flatMap((parent) => names.map((name) => join(parent, name)));
  return [
    ...within([...folders, ...projects], ['opencode.json', 'opencode.jsonc']),
    ...within(folders, ['plugin', 'plugins']),
    join(userFolder(place), 'config.json'),
    ...given(env.OPENCODE_CONFIG),
  ];
}
