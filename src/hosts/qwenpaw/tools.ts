import { fileTool, searchTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  execute_shell_command: shellTool('command', 'cwd'),
  read_file: fileTool('read', 'file_path'),
  grep_search: searchTool('path', 'include_pattern'),
  send_file_to_user: fileTool('read', 'file_path'),
  view_image: fileTool('read', 'image_path'),
  view_video: fileTool('read', 'video_path'),
  write_file: fileTool('write', 'file_path'),
  append_file: fileTool('append', 'file_path'),
  edit_file: fileTool('edit', 'file_path'),
});
