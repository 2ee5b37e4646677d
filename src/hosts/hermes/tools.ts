import { asText } from '../../engine/json.ts';
import { filesOfPatch } from '../patch.ts';
import { fileTool, type KnownTool, searchTool, shellTool, ToolTable } from '../tools.ts';

const edit = fileTool('edit', 'path');
const search = searchTool('path', 'file_glob');

/** What is typed into a running program, which may be a shell. */
const typing: KnownTool = { portable: 'bash', intent: ({ data }) => ({ command: asText(data) }) };

export const tools = new ToolTable({
  terminal: shellTool('command', 'workdir'),
  process: typing,
  process_manage: typing,
  execute_code: { intent: ({ code }) => ({ script: { language: 'python', source: asText(code) ?? '' } }) },
  read_file: fileTool('read', 'path'),
  search_files: { ...search, intent: (input) => (input.target === 'files' ? {} : search.intent(input)) },
  write_file: fileTool('write', 'path'),
  patch: {
    ...edit,
    intent: (input) => ({ files: [...(edit.intent(input).files ?? []), ...filesOfPatch(asText(input.patch) ?? '')] }),
  },
});
