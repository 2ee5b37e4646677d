import { join } from 'node:path';
import { type Installer, ownFile } from '../install/installer.ts';
import { loaderText, pluginFiles } from './plugin-files.ts';
import { userFolder } from './settings.ts';

export const installer: Installer = {
  forUser(request) {
    const settings = { folder: request.folder, launched: false, observesModel: true };
    return {
      files: pluginFiles(settings),
      edits: [ownFile(join(userFolder(request), 'plugins/reins.js'), loaderText(settings))],
    };
  },
};
