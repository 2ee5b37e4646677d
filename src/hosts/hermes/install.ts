import { join } from 'node:path';
import type { Installer } from '../install/installer.ts';
import { installedPlugin } from '../python-plugin.ts';
import { enablingEdit } from './config.ts';
import { pluginIn } from './plugin-files.ts';
import { profileFolder } from './profile.ts';

export const installer: Installer = {
  forUser(request) {
    const profile = profileFolder(request);
    return {
      edits: [...installedPlugin(pluginIn(profile), request.folder), enablingEdit(join(profile, 'config.yaml'))],
    };
  },
};
