// The hosts whose Python plugins load only from a folder in the user's own state. plugin_client.py is the other side.
import { basename, join, resolve } from 'node:path';
import { asText, type JsonObject } from '../engine/json.ts';
import type { Adapter } from '../engine/vocabulary.ts';
import type { Launch, LaunchRequest, Message } from './host.ts';
import { type FileEdit, ownFile } from './install/installer.ts';
import { hostAsset } from './launching.ts';
import { unreadablePayload } from './tools.ts';

export const PLUGIN_NAME = 'reins';

export interface PythonPlugin {
  readonly adapter: Adapter;
  /** The folder that the host searches for plugins. */
  readonly parent: string;
  /** By name, but for the client. */
  readonly files: Readonly<Record<string, string>>;
}

type LaunchedPlugin = Required<Pick<Launch, 'env' | 'files' | 'links'>>;

const record = (fields: JsonObject) => `${JSON.stringify({ version: 1, ...fields })}\n`;

/** Exists while the plugin is installed, and names the standing door. */
const installedDoorFile = ({ parent }: PythonPlugin) => join(parent, PLUGIN_NAME, 'door.json');

function filesOf(plugin: PythonPlugin): [string, string][] {
  return Object.entries({
    ...plugin.files,
    'plugin_client.py': hostAsset('plugin_client.py'),
    'client.json': record({ doorVariable: doorVariable(plugin), installedDoorFile: installedDoorFile(plugin) }),
  });
}

const doorVariable = ({ adapter }: PythonPlugin) => `REINS_${adapter.toUpperCase()}_DOOR`;

/** A copy for one launch. It learns its door from the environment, so it adds nothing to any other process. */
export function launchedPlugin(plugin: PythonPlugin, { folder, events }: LaunchRequest): LaunchedPlugin {
  const files = Object.fromEntries(filesOf(plugin).map(([name, text]) => [`plugin/${name}`, text]));
  return {
    env: { [doorVariable(plugin)]: folder },
    files: events.has('model.before_request') ? files : { ...files, 'ignore-model': '' },
    links: { [join(plugin.parent, `${PLUGIN_NAME}-${basename(folder)}`)]: 'plugin' },
  };
}

export function installedPlugin(plugin: PythonPlugin, folder: string): FileEdit[] {
  return [
    ownFile(installedDoorFile(plugin), record({ folder })),
    ...filesOf(plugin).map(([name, text]) => ownFile(join(plugin.parent, PLUGIN_NAME, name), text)),
  ];
}

/** What any payload of such a plugin says. Each is proof that it runs, but for the one that it sends if it cannot register. */
export function pluginMessage(payload: JsonObject, directory: string, sessionId: string | undefined): Message {
  if (!asText(payload.hook)) throw unreadablePayload('It names no hook.');
  return {
    payload,
    sessionId: sessionId ?? null,
    directory: resolve(directory, asText(payload.cwd) ?? '.'),
    proof: payload.hook === 'failed' ? 'lost' : 'live',
  };
}
