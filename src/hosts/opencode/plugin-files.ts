import { join } from 'node:path';
import { hostAsset } from '../launching.ts';
import type { PluginSettings } from '../plugin-client.ts';
import { UNREACHABLE } from '../plugin-protocol.ts';

/** By path under the door's folder, where upgrades renew it. */
export function pluginFiles(settings: PluginSettings): Record<string, string> {
  return {
    'plugin.js': `${hostAsset('opencode/hooks.plugin.js')}\nexport default createPlugin(${JSON.stringify(settings)});\n`,
  };
}

/** The file that opencode loads. opencode passes over a plugin that fails, so this one then stops each prompt or call. */
export function loaderText({ folder, launched }: PluginSettings): string {
  const [hook, message] = launched
    ? ['chat.message', "Reins's hooks did not load in opencode. Run `reins doctor`."]
    : ['tool.execute.before', UNREACHABLE];
  return `// Written by Reins. Deleting this file removes Reins from opencode.
const closed = {
  '${hook}'() {
    const message = ${JSON.stringify(message)};
    console.error(message);
    throw new Error(message);
  },
};
const server = (input) =>
  import(${JSON.stringify(join(folder, 'plugin.js'))}).then((plugin) => plugin.default(input)).catch(() => closed);
export default { id: '${launched ? 'reins-launch' : 'reins'}', server };
`;
}
