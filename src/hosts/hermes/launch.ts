import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { HOOKS_OFF, optionWords, RUNS_ELSEWHERE, refuseVariables, takeOption, wouldEscape } from '../launching.ts';
import { launchedPlugin, PLUGIN_NAME } from '../python-plugin.ts';
import { readTextIfPresent } from '../settings-file.ts';
import { enabledPlugins } from './config.ts';
import { pluginIn } from './plugin-files.ts';
import { MANAGED_FOLDER, profileFolder } from './profile.ts';

const DISABLING_OPTIONS = ['--safe-mode', '--ignore-user-config'];
const DISABLING_VARIABLES = ['HERMES_SAFE_MODE', 'HERMES_IGNORE_USER_CONFIG'];
const SERVICE_COMMANDS = ['start', 'restart', 'install'];

/** Hermes loads its plugins before it asks a person anything. */
const PROOF_MS = 30_000;

function refuseArguments(words: readonly string[]): void {
  // Hermes takes any start of an option's name for the whole.
  const options = words.filter((word) => /^--./.test(word)).map((word) => word.split('=')[0] ?? '');
  const disabling = DISABLING_OPTIONS.find((name) => options.some((option) => name.startsWith(option)));
  if (disabling) throw wouldEscape(disabling, HOOKS_OFF);
  const service = words.find((word, at) => words[at - 1] === 'gateway' && SERVICE_COMMANDS.includes(word));
  if (service) throw wouldEscape(`gateway ${service}`, RUNS_ELSEWHERE, { remedy: 'Use `gateway run`.' });
}

export function prepareLaunch(request: LaunchRequest): Launch {
  const { argv, args, env, folder } = request;
  const words = optionWords([...argv.slice(1), ...args]);
  refuseArguments(words);
  const [named] = ['--profile', '-p'].flatMap((option) => takeOption(words, option).values);
  const profile = profileFolder(request, named);
  if (named !== undefined && !existsSync(profile))
    throw new Refusal(error('settings_unreadable', 'Hermes has no profile of that name.'));
  const [configFile, envFile, container] = [
    join(profile, 'config.yaml'),
    join(profile, '.env'),
    join(profile, '.container-mode'),
  ];
  refuseVariables(env, DISABLING_VARIABLES);
  refuseVariables(parse(readTextIfPresent(envFile) ?? ''), DISABLING_VARIABLES, envFile);
  if (existsSync(container)) throw wouldEscape('Container mode', RUNS_ELSEWHERE, { file: container });

  const plugin = launchedPlugin(pluginIn(profile), request);
  const launch: Launch = { ...plugin, argv: [...argv, ...args], proofWithinMs: PROOF_MS };
  const enabled = enabledPlugins(readTextIfPresent(configFile) ?? '', configFile);
  if (enabled.includes(PLUGIN_NAME)) return launch;

  // The managed layer is the only overlay. Whenever Hermes saves config.yaml it drops the keys that this layer sets.
  if (enabled.length > 0) throw mustBeListed('an overlay could make Hermes forget your own plugins', configFile);
  if (existsSync(env.HERMES_MANAGED_DIR?.trim() || MANAGED_FOLDER))
    throw mustBeListed("an overlay would displace your administrator's settings", configFile);
  return {
    ...launch,
    env: { ...plugin.env, HERMES_MANAGED_DIR: join(folder, 'managed') },
    files: { ...plugin.files, 'managed/config.yaml': `plugins:\n  enabled: [${PLUGIN_NAME}]\n` },
  };
}

function mustBeListed(because: string, file: string): Refusal {
  return new Refusal(
    error('hooks_would_be_off', `Hermes loads only the plugins that its config lists, and ${because}.`, {
      file,
      remedy: `Add ${PLUGIN_NAME} to plugins.enabled there, which does nothing outside \`reins run\`, or run \`reins install hermes\`.`,
    }),
  );
}
