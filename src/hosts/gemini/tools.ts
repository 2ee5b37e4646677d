import { unescape as decodePercents } from 'node:querystring';
import type { FileAccess } from '../../engine/call.ts';
import { asText } from '../../engine/json.ts';
import { fileTool, type KnownTool, searchTool, shellTool, ToolTable } from '../tools.ts';

/** Gemini CLI forgives a leading `@` and percent signs as in a URL. Which file it takes depends on the disk, so both count. */
function forgiving(tool: KnownTool): KnownTool {
  const spellings = (file: FileAccess) => {
    const plain = decodePercents(file.path.replaceAll('\0', '').replace(/^@[\\/]*(?=.)/, ''));
    return plain === file.path ? [file] : [file, { ...file, path: plain }];
  };
  return { ...tool, intent: (input) => ({ files: tool.intent(input).files?.flatMap(spellings) }) };
}

/** A file, a folder or a glob. */
function searchOf(pattern: string): FileAccess {
  const wildcard = pattern.search(/[*?[{]/);
  if (wildcard < 0) return { access: 'search', path: pattern };
  const cut = pattern.lastIndexOf('/', wildcard) + 1;
  return { access: 'search', path: pattern.slice(0, cut) || '.', glob: pattern.slice(cut) };
}

export const tools = new ToolTable({
  run_shell_command: shellTool('command', 'dir_path'),
  read_file: forgiving(fileTool('read', 'file_path')),
  read_many_files: forgiving({
    portable: 'file_read',
    intent: ({ include }) => ({
      files: [include]
        .flat()
        .flatMap((each) => asText(each) ?? [])
        .map(searchOf),
    }),
  }),
  grep_search: forgiving(searchTool('dir_path', 'include_pattern')),
  write_file: forgiving(fileTool('write', 'file_path')),
  replace: forgiving(fileTool('edit', 'file_path')),
});
