import { asText } from '../../engine/json.ts';
import { fileTool, searchTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  Bash: shellTool('command', 'dir_path'),
  Monitor: shellTool(),
  // What is typed into a running program, which may be a shell, and what it prints.
  BashInput: { portable: 'bash', intent: ({ chars }) => ({ command: asText(chars) }) },
  BashOutput: { portable: 'bash', intent: () => ({}) },
  Read: fileTool('read', 'file_path'),
  Grep: searchTool('path', 'glob'),
  Write: fileTool('write', 'file_path'),
  Edit: fileTool('edit', 'file_path'),
  NotebookEdit: fileTool('edit', 'notebook_path'),
});
