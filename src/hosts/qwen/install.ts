import { join } from 'node:path';
import type { Installer } from '../install/installer.ts';
import { hookItems, jsonEdit } from '../install/json-edit.ts';
import { qwenTable } from './hooks.ts';
import { userFolder } from './settings.ts';

export const installer: Installer = {
  forUser: (request) => ({
    edits: [jsonEdit(join(userFolder(request), 'settings.json'), hookItems(qwenTable(request.relay)))],
  }),
  forProject: ({ projectRoot, relay }) => [
    jsonEdit(join(projectRoot, '.qwen/settings.json'), hookItems(qwenTable(relay, { printed: true }))),
  ],
};
