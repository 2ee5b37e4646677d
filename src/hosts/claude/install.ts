import { delimiter, join } from 'node:path';
import { asText } from '../../engine/json.ts';
import type { Installer } from '../install/installer.ts';
import { isOwnEntry, type JsonChange, jsonEdit, listItem } from '../install/json-edit.ts';
import { CLAUDE_HOOKS } from './hooks.ts';
import { hookEntry, pluginFiles } from './launch.ts';
import { userFolder } from './settings.ts';

/** Our folder among the user's own, in the variable through which Claude Code loads plugins from folders. */
function pluginFolder(folder: string): JsonChange {
  const others = (value: unknown) => (asText(value)?.split(delimiter) ?? []).filter((each) => !isOwnEntry(each));
  return {
    path: ['env', 'CLAUDE_CODE_PLUGIN_DIRS'],
    add: (value) =>
      asText(value)?.split(delimiter).includes(folder) ? (value ?? '') : [...others(value), folder].join(delimiter),
    remove: (value) => (value && isOwnEntry(value) ? others(value).join(delimiter) || undefined : value),
  };
}

export const installer: Installer = {
  forUser: (request) => ({
    files: pluginFiles(true),
    edits: [
      jsonEdit(join(userFolder(request), 'settings.json'), [
        pluginFolder(join(request.folder, 'plugin')),
        listItem(['hooks', 'UserPromptSubmit'], hookEntry(request.relay.closed)),
      ]),
    ],
  }),
  forProject: ({ projectRoot, relay }) => [
    jsonEdit(
      join(projectRoot, '.claude/settings.json'),
      [...CLAUDE_HOOKS, ['PostToolBatch', 'tool.after'] as const].map(([hook, event]) =>
        listItem(['hooks', hook], event.startsWith('tool.') ? hookEntry(relay.closed) : hookEntry(relay.open, false)),
      ),
    ),
  ],
};
