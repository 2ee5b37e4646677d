import { join } from 'node:path';
import type { LaunchRequest } from '../host.ts';
import type { Installer } from '../install/installer.ts';
import { hookItems, jsonEdit } from '../install/json-edit.ts';
import { folderName, qoderTable, userFolder } from './settings.ts';

const editsIn = (folder: string, relay: LaunchRequest['relay']) => [
  jsonEdit(join(folder, 'settings.json'), hookItems(qoderTable(relay))),
];

export const installer: Installer = {
  forUser: (request) => ({ edits: editsIn(userFolder(request), request.relay) }),
  forProject: (request) => editsIn(join(request.projectRoot, folderName(request)), request.relay),
};
