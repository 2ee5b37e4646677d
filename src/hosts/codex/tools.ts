import { asText } from '../../engine/json.ts';
import { filesOfPatch } from '../patch.ts';
import { attachingTool, shellTool, ToolTable } from '../tools.ts';

export const tools = new ToolTable({
  // A `workdir` that the model gives arrives as the payload's `cwd`.
  Bash: shellTool(),
  apply_patch: { portable: 'file_write', intent: ({ command }) => ({ files: filesOfPatch(asText(command) ?? '') }) },
  view_image: attachingTool('path'),
});
