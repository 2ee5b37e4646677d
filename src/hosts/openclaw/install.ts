import { join } from 'node:path';
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { FileEdit, Installer } from '../install/installer.ts';
import { type JsonChange, listItem, ownKey } from '../install/json-edit.ts';
import { listOf, PLUGIN_ENTRY, pinsFor, refuseEscapes } from './config.ts';
import { editJson5 } from './json5-edit.ts';
import { pluginFiles } from './launch.ts';
import { locate } from './locations.ts';
import { PLUGIN_ID } from './plugin-api.ts';
import { parseConfig } from './read-config.ts';

const ENTRY = ['plugins', 'entries', PLUGIN_ID];

/** A setting that was changed, and what it was. The plugin's entry keeps these, since OpenClaw rewrites the file. */
type Replaced = { readonly path: readonly string[]; readonly was?: Json };

const valueAt = (config: JsonObject, path: readonly string[]) =>
  path.reduce<Json | undefined>((parent, key) => asObject(parent)[key], config);

const replacedIn = (config: JsonObject) =>
  listOf(valueAt(config, [...ENTRY, 'config', 'replaced'])) as readonly Replaced[];

/** An empty list allows every plugin, and stays as it is. */
function allowance(config: JsonObject): JsonChange {
  return {
    path: ['plugins', 'allow'],
    add: (value) => [...listOf(value), PLUGIN_ID],
    remove(value) {
      const others = listOf(value).filter((id) => id !== PLUGIN_ID);
      if (!valueAt(config, ENTRY) || others.length === listOf(value).length) return value;
      return others.length > 0 ? others : undefined;
    },
  };
}

function configEdit(file: string, pluginFolder: string): FileEdit {
  const loadPath = listItem(['plugins', 'load', 'paths'], pluginFolder);
  return {
    file,
    add(text = '{}\n') {
      const config = parseConfig(text, file);
      refuseEscapes(config, file);
      const pins = pinsFor(config).filter(([path, value]) => valueAt(config, path) !== value);
      const replaced = [...replacedIn(config), ...pins.map(([path]) => ({ path, was: valueAt(config, path) }))];
      const allowed = listOf(asObject(config.plugins).allow);
      const changes = [
        ...pins.map(([path, value]) => ownKey(path, value)),
        ...(allowed.length > 0 && !allowed.includes(PLUGIN_ID) ? [allowance(config)] : []),
        loadPath,
        ...(pins.length === 0 && isInPlace(config) ? [] : [ownKey(ENTRY, { ...PLUGIN_ENTRY, config: { replaced } })]),
      ];
      return editJson5(text, file, changes, 'add');
    },
    remove(text) {
      const config = parseConfig(text, file);
      const restored = replacedIn(config).map(({ path, was }) => ({ ...ownKey(path, null), remove: () => was }));
      return editJson5(text, file, [...restored, allowance(config), loadPath, ownKey(ENTRY, null)], 'remove');
    },
  };
}

function isInPlace(config: JsonObject): boolean {
  const { enabled, hooks } = asObject(valueAt(config, ENTRY));
  return enabled === true && asObject(hooks).allowConversationAccess === true;
}

export const installer: Installer = {
  forUser: (request) => ({
    files: pluginFiles({ folder: request.folder, launched: false, observesModel: true }),
    edits: [configEdit(locate(request).configFile, join(request.folder, 'plugin'))],
  }),
};
