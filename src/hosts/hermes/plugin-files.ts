import { join } from 'node:path';
import { hostAsset } from '../launching.ts';
import { PLUGIN_NAME, type PythonPlugin } from '../python-plugin.ts';

export function pluginIn(profile: string): PythonPlugin {
  const manifest = `name: ${PLUGIN_NAME}\nversion: 1.0.0\ndescription: Enforces the Reins policy on every tool call.\n`;
  return {
    adapter: 'hermes',
    parent: join(profile, 'plugins'),
    files: { 'plugin.yaml': manifest, '__init__.py': hostAsset('hermes/plugin.py') },
  };
}
