// The `*** Begin Patch` format, which several agents use for edits.
import type { FileAccess } from '../engine/call.ts';

/** As loose as the loosest host's parser, since a header that is missed here hides a file from the policy. */
const HEADER = /^\*\*\*\s*(add\s+file|update\s+file|delete\s+file|move\s+to|move\s+file):(.*)$/is;

/** What a patch does to each file that it names. A move deletes one file and writes another. */
export function filesOfPatch(text: string): FileAccess[] {
  const files: FileAccess[] = [];
  const note = (access: FileAccess['access'], path = '') => path.trim() && files.push({ access, path: path.trim() });
  let updated: string | undefined;
  for (const line of text.split('\n')) {
    const [, header, path = ''] = HEADER.exec(line.trim()) ?? [];
    switch (header?.toLowerCase().replace(/\s+/, ' ')) {
      case 'add file':
        note('write', path);
        break;
      case 'update file':
        updated = path;
        note('edit', path);
        break;
      case 'delete file':
        note('delete', path);
        break;
      case 'move to':
        note('delete', updated);
        note('write', path);
        break;
      case 'move file': {
        const [from, ...to] = path.split('->');
        note('delete', from);
        note('write', to.join('->'));
      }
    }
  }
  return files;
}
