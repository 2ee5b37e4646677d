import { join } from 'node:path';
import type { Installer } from '../install/installer.ts';
import { hookItems, type JsonChange, jsonEdit } from '../install/json-edit.ts';
import { wouldEscape } from '../launching.ts';
import { qwenTable } from './hooks.ts';
import { userFolder } from './settings.ts';

/** A launch pins it off. In a person's own settings it is theirs to change. */
const NO_SPECULATION: JsonChange = {
  path: ['ui', 'enableSpeculation'],
  add(value) {
    if (value) throw wouldEscape('ui.enableSpeculation', 'has Qwen Code read and edit files without any hook');
    return value;
  },
  remove: (value) => value,
};

export const installer: Installer = {
  forUser: (request) => ({
    edits: [
      jsonEdit(join(userFolder(request), 'settings.json'), [NO_SPECULATION, ...hookItems(qwenTable(request.relay))]),
    ],
  }),
  forProject: ({ projectRoot, relay }) => [
    jsonEdit(join(projectRoot, '.qwen/settings.json'), [
      NO_SPECULATION,
      ...hookItems(qwenTable(relay, { printed: true })),
    ]),
  ],
};
