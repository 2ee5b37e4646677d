import { join } from 'node:path';
import type { Launch, LaunchRequest } from '../host.ts';
import { hostAsset, RUNS_ELSEWHERE, wouldEscape } from '../launching.ts';
import type { PluginSettings } from '../plugin-client.ts';
import { INTERLOCK_FILE, preloadingInterlock } from '../preload.ts';
import { readTextIfPresent } from '../settings-file.ts';
import { readInvocation } from './arguments.ts';
import { launchConfig, refuseEscapes } from './config.ts';
import { locate } from './locations.ts';
import { PLUGIN_ID } from './plugin-api.ts';
import { parseConfig } from './read-config.ts';

/** A gateway can take a minute to load its plugins on a busy machine. The interlock lets no tool run meanwhile. */
const PROOF_MS = 180_000;

/** The plugin folder, by path under the door's folder. */
export function pluginFiles(settings: PluginSettings): Record<string, string> {
  const manifest = {
    id: PLUGIN_ID,
    description: 'Enforces the Reins policy on every tool call.',
    activation: { onStartup: true },
    contracts: { agentToolResultMiddleware: ['openclaw', 'codex'] },
    configSchema: { type: 'object', properties: { replaced: { type: 'array' } }, additionalProperties: false },
  };
  const packageJson = { name: PLUGIN_ID, version: '1.0.0', type: 'module', openclaw: { extensions: ['./index.js'] } };
  return {
    'plugin/openclaw.plugin.json': JSON.stringify(manifest),
    'plugin/package.json': JSON.stringify(packageJson),
    'plugin/index.js': `${hostAsset('openclaw/hooks.plugin.js')}
export default createPlugin(${JSON.stringify(settings)});
`,
  };
}

export function prepareLaunch(request: LaunchRequest): Launch {
  const { argv, args, env, folder } = request;
  const { words, profile } = readInvocation(argv, args);
  if (env.OPENCLAW_CONTAINER?.trim()) throw wouldEscape('OPENCLAW_CONTAINER', RUNS_ELSEWHERE);
  const { stateDir, configFile } = locate(request, profile);
  const config = parseConfig(readTextIfPresent(configFile) ?? '{}', configFile);
  refuseEscapes(config, configFile, request.dedicated);

  return {
    argv: [...argv, ...words],
    env: {
      // A copy, so that no edit of the user's file reaches this launch, by hot reload or by a restart.
      OPENCLAW_CONFIG_PATH: join(folder, 'openclaw.json'),
      OPENCLAW_CONFIG_READONLY: '1',
      OPENCLAW_STATE_DIR: stateDir,
      // A restart stays in this process, and no update hands the gateway to another.
      OPENCLAW_NO_RESPAWN: '1',
      OPENCLAW_NO_AUTO_UPDATE: '1',
      ...preloadingInterlock(env, folder),
    },
    files: {
      'openclaw.json': JSON.stringify(launchConfig(config, join(folder, 'plugin'), request.dedicated)),
      [INTERLOCK_FILE]: hostAsset('openclaw/interlock.plugin.js'),
      ...pluginFiles({ folder, launched: true, observesModel: request.events.has('model.before_request') }),
    },
    protects: [configFile],
    proofWithinMs: PROOF_MS,
  };
}
