import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { asObject } from '../../engine/json.ts';
import type { Launch, LaunchRequest, Place } from '../host.ts';
import { HOOKS_OFF, hostAsset, wouldEscape } from '../launching.ts';
import { launchedPlugin, PLUGIN_NAME, type PythonPlugin } from '../python-plugin.ts';
import { peekAtSettings } from '../settings-file.ts';

/** The server loads its plugins late in a slow start. */
const PROOF_MS = 60_000;

const WITHOUT_PLUGINS = ['acp', 'tui', 'task', 'desktop'];

/** QwenPaw still honours the variable and the folder of its former name. */
function workingFolder({ directory, env }: Place): string {
  const home = env.HOME ?? homedir();
  const named = (env.QWENPAW_WORKING_DIR ?? env.COPAW_WORKING_DIR)?.replace(/^~(?=\/|$)/, () => home);
  if (named) return resolve(directory, named);
  return existsSync(join(home, '.copaw')) ? join(home, '.copaw') : join(home, '.qwenpaw');
}

export function hookSettings(place: Place): string[] {
  return ['plugins', 'config.json'].map((name) => join(workingFolder(place), name));
}

export function pluginFor(place: Place): PythonPlugin {
  const manifest = {
    id: PLUGIN_NAME,
    name: 'Reins',
    version: '1.0.0',
    type: 'general',
    description: 'Enforces the Reins policy on every tool call.',
    entry: { backend: 'plugin.py' },
    dependencies: [],
  };
  return {
    adapter: 'qwenpaw',
    parent: join(workingFolder(place), 'plugins'),
    files: {
      'plugin.json': `${JSON.stringify(manifest, null, 2)}\n`,
      'plugin.py': hostAsset('qwenpaw/plugin.py'),
      'middleware.py': hostAsset('qwenpaw/middleware.py'),
    },
  };
}

export function prepareLaunch(request: LaunchRequest): Launch {
  const [program, ...fixedArgs] = request.argv;
  const given = [...fixedArgs, ...request.args];
  const words = given.length > 0 ? given : ['app'];
  if (words.find((word) => word === 'app' || WITHOUT_PLUGINS.includes(word)) !== 'app')
    throw wouldEscape('Any command but `app`', 'may run without plugins', { remedy: 'Start it as `qwenpaw app`.' });
  const file = join(workingFolder(request), 'config.json');
  if (asObject(asObject(peekAtSettings(file).plugins)[PLUGIN_NAME]).enabled === false)
    throw wouldEscape(`plugins.${PLUGIN_NAME}.enabled`, HOOKS_OFF, { file });
  return {
    ...launchedPlugin(pluginFor(request), request),
    argv: [program, ...words],
    proofWithinMs: PROOF_MS,
  };
}
