import { asText } from '../../engine/json.ts';
import { filesOfPatch } from '../patch.ts';
import { fileTool, searchTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  bash: shellTool('command', 'workdir'),
  read: fileTool('read', 'filePath'),
  grep: searchTool('path', 'include'),
  write: fileTool('write', 'filePath'),
  edit: fileTool('edit', 'filePath'),
  apply_patch: { portable: 'file_write', intent: (input) => ({ files: filesOfPatch(asText(input.patchText) ?? '') }) },
});
