import { join } from 'node:path';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { asObject } from '../../engine/json.ts';
import type { FileEdit, Installer } from '../install/installer.ts';
import { hookItems, isOwnEntry, jsonEdit } from '../install/json-edit.ts';
import { parseSettings, readTextIfPresent } from '../settings-file.ts';
import { type CodexTable, codexTable, trustedHashes } from './hooks.ts';
import { userFolder } from './settings.ts';
import { trustEdit } from './trust-edit.ts';

function hooksEdit(file: string, table: CodexTable): FileEdit {
  const edit = jsonEdit(file, hookItems(table));
  return {
    ...edit,
    add(text) {
      const edited = edit.add(text);
      try {
        JSON.parse(edited);
      } catch {
        throw new Refusal(
          error('settings_unreadable', 'Codex skips this whole file while it has a comment or a trailing comma.', {
            file,
          }),
        );
      }
      return edited;
    },
  };
}

export const installer: Installer = {
  forUser(request) {
    const table = codexTable(request.relay);
    const edit = hooksEdit(join(userFolder(request), 'hooks.json'), table);
    // Trust is recorded by position, so it follows from the file as it is going to be.
    const { hooks } = parseSettings(jsonEdit(edit.file, hookItems(table)).add(readTextIfPresent(edit.file)));
    const positionOf = (hook: string) => [asObject(hooks)[hook] ?? []].flat().findIndex(isOwnEntry);
    const hashes = trustedHashes(table, edit.file, positionOf);
    return { edits: [edit, trustEdit(join(userFolder(request), 'config.toml'), hashes)] };
  },
  forProject: ({ projectRoot, relay }) => [hooksEdit(join(projectRoot, '.codex/hooks.json'), codexTable(relay))],
};
