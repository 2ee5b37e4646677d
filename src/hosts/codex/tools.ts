import { asText } from '../../engine/json.ts';
import { filesOfPatch } from '../patch.ts';
import { fileTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  // A `workdir` that the model gives arrives as the payload's `cwd`.
  Bash: shellTool(),
  apply_patch: { portable: 'file_write', intent: ({ command }) => ({ files: filesOfPatch(asText(command) ?? '') }) },
  // Not `file_read`: text is read through the shell, and a policy for that selector must be told so.
  view_image: { intent: fileTool('read', 'path').intent },
});
