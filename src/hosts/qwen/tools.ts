import { attachingTool, fileTool, searchTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  run_shell_command: shellTool('command', 'directory'),
  monitor: shellTool('command', 'directory'),
  read_file: fileTool('read', 'file_path'),
  grep_search: searchTool('path', 'glob'),
  write_file: fileTool('write', 'file_path'),
  edit: fileTool('edit', 'file_path'),
  notebook_edit: fileTool('edit', 'notebook_path'),
  zoom_image: attachingTool('file_path'),
  display_image: attachingTool('file_path'),
  artifact: attachingTool('file_path'),
});
