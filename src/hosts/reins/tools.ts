import type { FileAccess } from '../../engine/call.ts';
import { asText, type Json } from '../../engine/json.ts';
import { fileTool, searchTool, shellTool, ToolTable } from '../tools.ts';

const accesses = (access: FileAccess['access'], paths: Json | undefined): FileAccess[] =>
  [paths].flat().flatMap((each) => {
    const path = asText(each);
    return path ? [{ access, path }] : [];
  });

/** A tool is known by its name alone, so any provider's `bash` or `read_file` is checked as the built-in's is. */
export const tools = new ToolTable({
  bash: shellTool(),
  read_file: fileTool('read', 'path'),
  write_file: fileTool('write', 'path'),
  edit_file: fileTool('edit', 'path'),
  grep: searchTool('path', 'glob'),
  // The other tools of MCP's reference server for files.
  read_text_file: fileTool('read', 'path'),
  read_media_file: fileTool('read', 'path'),
  read_multiple_files: { portable: 'file_read', intent: ({ paths }) => ({ files: accesses('read', paths) }) },
  move_file: {
    portable: 'file_write',
    intent: ({ source, destination }) => ({
      files: [...accesses('read', source), ...accesses('delete', source), ...accesses('write', destination)],
    }),
  },
});
