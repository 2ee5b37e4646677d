import { join } from 'node:path';
import { type Installer, ownFile } from '../install/installer.ts';
import { hookItems, jsonEdit } from '../install/json-edit.ts';
import { extensionFiles, geminiTable } from './hooks.ts';
import { extensionsFolder, INSTALLED_NAME, userFolder } from './settings.ts';

export const installer: Installer = {
  // The same hooks twice: settings do not count in a folder that is not trusted, and `--extensions` leaves extensions out.
  forUser(request) {
    const table = geminiTable(INSTALLED_NAME, request.relay);
    const extension = Object.entries(extensionFiles(INSTALLED_NAME, table));
    return {
      edits: [
        jsonEdit(join(userFolder(request), 'settings.json'), hookItems(table)),
        ...extension.map(([path, text]) => ownFile(join(extensionsFolder(request), INSTALLED_NAME, path), text)),
      ],
    };
  },
  forProject: ({ projectRoot, relay }) => [
    jsonEdit(join(projectRoot, '.gemini/settings.json'), hookItems(geminiTable('reins-project', relay))),
  ],
};
