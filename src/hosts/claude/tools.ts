import type { Path } from '../../diagnostics/diagnostic.ts';
import { asObject, type Json } from '../../engine/json.ts';
import { attachingTool, fileTool, searchTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  Bash: shellTool(),
  Monitor: shellTool(),
  // The guard reads it as a POSIX shell, which holds for the programs that it starts, but not for cmdlets.
  PowerShell: shellTool(),
  Read: fileTool('read', 'file_path'),
  Grep: searchTool('path', 'glob'),
  Write: fileTool('write', 'file_path'),
  Edit: fileTool('edit', 'file_path'),
  MultiEdit: fileTool('edit', 'file_path'),
  NotebookEdit: fileTool('edit', 'notebook_path'),
  Artifact: attachingTool('file_path', 'file_paths'),
  SendUserFile: attachingTool('files'),
  Projects: attachingTool('local_path'),
  // Not tools: text that Claude Code shows the model unasked, as a consequence of an earlier call.
  edited_text_file: { portable: 'file_read', intent: () => ({}) },
  task_notification: { portable: 'bash', intent: () => ({}) },
  skill_text: { portable: 'bash', intent: () => ({}) },
});

/** Where the text stands in a tool's own record of its result. */
export function textPathsOf(result: Json): Path[] | undefined {
  const record = asObject(result);
  if (typeof record.stdout === 'string')
    return typeof record.stderr === 'string' ? [['stdout'], ['stderr']] : undefined;
  if (typeof asObject(record.file).content === 'string') return [['file', 'content']];
  if (typeof record.content === 'string' && record.mode === 'content') return [['content']];
  return undefined;
}
